title: Compact-weight training
author: The nlpint contributors
copyright: "2026"
only_build_toc_files: true
exclude_patterns: [".*", _build, build, dist, tests, benchmarks, "**.ipynb_checkpoints"]
bibtex_bibfiles: [book/references.bib]

execute:
  execute_notebooks: force
  timeout: 600
  stderr_output: error

parse:
  myst_enable_extensions: [colon_fence, deflist, dollarmath]

launch_buttons:
  notebook_interface: jupyterlab
  binderhub_url: ""
  colab_url: ""

sphinx:
  extra_extensions:
    - sphinx.ext.autodoc
    - sphinx.ext.napoleon
    - sphinx_exercise
    - sphinx_proof
    - sphinx-mathjax-offline
  local_extensions:
    nlpint_book: book/_ext
  config:
    autodoc_member_order: bysource
    autodoc_typehints: none
    bibtex_default_style: plain
    bibtex_reference_style: author_year
    default_role: literal
    html_context: {default_mode: light}
    html_static_path: [book/_static]
    html_css_files: [book.css]
    html_favicon: book/_static/favicon.svg
    html_theme_options:
      navbar_persistent: []
      home_page_in_toc: true
      use_download_button: true
      extra_footer: >-
        An independent companion to a paper by K. L. Ortega-Chávez and Y. Fernández-Fernández.
    myst_heading_anchors: 3
    napoleon_google_docstring: false
    nb_execution_raise_on_error: true
    nb_ipywidgets_js: {}  # no scripts from a CDN: the book reads without a network
    nb_merge_streams: true
    toc_object_entries_show_parents: hide
