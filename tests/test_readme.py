from tools.install import readme_example


def test_the_readme_shows_its_examples_real_output(capsys):
    code, output = readme_example()
    exec(code, {})
    assert capsys.readouterr().out == output
