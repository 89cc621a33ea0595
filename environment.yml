# conda env create -f environment.yml && conda activate rfbook
name: rfbook
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python>=3.11
  - numba
  - numpy>=2
  - scipy
  - pandas
  - scikit-learn>=1.9
  - matplotlib-base
  - statsmodels
  - jupyterlab
  - jupyter-book>=1.0.4,<2
  - pip
  - pip:
      - -e .[dev]  # the library itself, and whatever else pyproject.toml lists
