format: jb-book
root: index
parts:
  - chapters:
      - file: guide
  - caption: I. Risk estimators
    numbered: 2
    chapters:
      - file: estimators/01-risk
      - file: estimators/02-holdout
      - file: estimators/03-cross-validation
      - file: estimators/04-bootstrap
  - caption: II. The histogram classifier
    numbered: 2
    chapters:
      - file: histogram/05-histogram
      - file: histogram/06-best-estimate
      - file: histogram/07-risk-bounds
  - caption: III. Weak axiomatics
    numbered: 2
    chapters:
      - file: weak/08-counting-splits
      - file: weak/09-vc-bound
  - caption: IV. The VC factors
    numbered: 2
    chapters:
      - file: rules/10-rules
      - file: rules/11-factors
  - caption: V. Simulations of overfitting
    numbered: 2
    chapters:
      - file: overfitting/12-two-algorithms
      - file: overfitting/13-chains
      - file: overfitting/14-exact-answers
  - caption: VI. Your own classifier
    numbered: 2
    chapters:
      - file: practice/15-error-bar
      - file: practice/16-winners-curse
  - caption: VII. Beyond one error rate
    numbered: 2
    chapters:
      - file: practice/17-metrics
      - file: practice/18-dependence
      - file: practice/19-leaderboards
      - file: practice/20-conformal
  - caption: The course
    chapters:
      - file: reference/running
      - file: teaching/assignments
      - file: teaching/plans
      - file: teaching/instructors
  - caption: Reference
    chapters:
      - file: reference/notation
      - file: reference/glossary
      - file: reference/departures
      - file: reference/api/index
        sections:
          - file: reference/api/risk
          - file: reference/api/planning
          - file: reference/api/datasets
          - file: reference/api/learners
          - file: reference/api/histogram
          - file: reference/api/weak
          - file: reference/api/rules
          - file: reference/api/overfitting
          - file: reference/api/plots
      - file: reference/benchmarks
      - file: reference/bibliography
