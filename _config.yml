# Paths are relative to book/.
title: How wrong is my classifier?
author: the course's authors
copyright: "2026"
only_build_toc_files: true
execute:
  timeout: 300
bibtex_bibfiles: [references.bib]
parse:
  myst_enable_extensions: [amsmath, colon_fence, deflist, dollarmath]
latex:
  latex_engine: xelatex
  use_jupyterbook_latex: false
  latex_documents: {targetname: book.tex}
sphinx:
  local_extensions:
    tools.site: . # relative to the project's root, where the build runs
  config:
    # The repository's address, as https://github.com/OWNER/NAME. It turns on Colab and Binder.
    repository_url: ""
    # The site's address, if GitHub Pages does not serve it. The install lines then point there.
    html_baseurl: ""
    # Replaces the default list, whose sphinx_thebe throws a script error on every page.
    extensions:
      - myst_nb
      - jupyter_book
      - sphinx_external_toc
      - sphinx_multitoc_numbering
      - sphinx_book_theme
      - sphinx_togglebutton
      - sphinx_copybutton
      - sphinx_design
      - sphinx_comments
      - sphinxcontrib.bibtex
      - sphinx_proof
      - sphinx_exercise
      - sphinx.ext.autodoc
      - sphinx.ext.napoleon
      - sphinx-mathjax-offline
      - tools.site
      - tools.slides
      - tools.grading.downloads
    nb_execution_mode: inline
    nb_execution_raise_on_error: true
    nb_execution_show_tb: true
    nb_eval_name_regex: ".+"
    nb_code_prompt_show: Show the code
    nb_code_prompt_hide: Hide the code
    language: en
    # Only a formula that scrolls is a tab stop; screen readers get the MathML of all.
    mathjax3_config: {options: {menuOptions: {settings: {inTabOrder: false}}}}
    numfig_format:
      {figure: Figure %s, table: Table %s, section: Section %s, quick-check: Quick check %s}
    # One count for all statements of a chapter: Definition 2.1, Theorem 2.2, Corollary 2.3.
    prf_realtyp_to_countertyp:
      {definition: theorem, lemma: theorem, proposition: theorem, corollary: theorem}
    proof_minimal_theme: true
    bibtex_reference_style: author_year
    bibtex_default_style: alphabetical
    autodoc_typehints: none
    autodoc_member_order: bysource
    default_role: literal
    napoleon_custom_sections: [[Attributes, params_style]]
    napoleon_use_param: false # or parameters that share a description each repeat it
    napoleon_use_rtype: false
    # Types in docstrings are words, such as "array-like", and not links.
    nitpick_ignore_regex: [["py:class", ".*"], ["py:exc", ".*Error"]]
    html_favicon: _static/logo.svg
    html_logo: _static/logo.svg
    html_copy_source: false
    html_theme_options:
      logo: {text: "How wrong is my classifier?", alt_text: ""}
      navbar_persistent: []
      home_page_in_toc: true
      use_download_button: false # It offers the source; tools.site offers a plain notebook.
      use_fullscreen_button: false
      search_bar_text: Search the book
      toc_title: On this page
      pygments_light_style: a11y-high-contrast-light
      pygments_dark_style: github-dark
    today_fmt: "%B %Y" # on the title page of the PDF
    latex_use_xindy: false
    latex_domain_indices: false
    latex_elements:
      papersize: a4paper
      pointsize: 11pt
      extraclassoptions: oneside
      figure_align: htbp
      makeindex: ""
      printindex: ""
      tableofcontents: |
        \renewcommand{\contentsname}{Contents}\sphinxtableofcontents
        \setcounter{secnumdepth}{-2}
      preamble: \usepackage{booklayout} # in tools/site/_print
