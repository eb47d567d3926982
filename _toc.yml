format: jb-book
root: book/introduction
parts:
  - caption: The paper's method
    numbered: 1
    chapters:
      - file: book/formulation
      - file: book/theorems
      - file: book/adam
      - file: book/lbfgsb
  - caption: The paper's results
    numbered: 1
    chapters:
      - file: book/experiments
      - file: book/controls
      - file: book/landscape
      - file: book/gamma
      - file: book/bits
  - caption: Beyond the paper
    numbered: 1
    chapters:
      - file: book/unattained
      - file: book/robust
      - file: book/bounds
      - file: book/widths
      - file: book/shrinking
      - file: book/hypergradients
      - file: book/classes
  - caption: Your own work
    numbered: 1
    chapters:
      - file: book/table
      - file: book/kilobyte
      - file: book/study
  - caption: Reference
    chapters:
      - file: book/ledger
      - file: book/notation
      - file: book/explorers
      - file: book/command-line
      - file: book/devices
      - file: book/accuracy
      - file: book/api
      - file: book/performance
      - file: book/portability
      - file: book/contributing
      - file: book/troubleshooting
      - file: book/bibliography
