# Copy to .github/workflows/balance.yml.
name: Nightly balance
on:
  schedule:
    - cron: "0 2 * * *"
  workflow_dispatch:
concurrency: balance
permissions:
  contents: read
jobs:
  report:
    runs-on: ubuntu-latest
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - run: pip install -c constraints.txt .
      - name: Restore the history, the kept batches and the compiled rules
        uses: actions/cache/restore@v4
        with:
          path: |
            reports/out/history
            reports/out/.cache
          key: balance-${{ github.run_id }}-${{ github.run_attempt }}
          restore-keys: balance-
      - run: boardsim report reports/nightly.toml --out reports/out
        env:
          BOARDSIM_CACHE: ${{ github.workspace }}/reports/out/.cache
      - if: always()
        run: cat reports/out/latest/summary.md >> "$GITHUB_STEP_SUMMARY"
      - if: always()
        uses: actions/upload-artifact@v4
        with:
          name: balance-report
          path: reports/out/latest/
      # A missed target fails the job, and the history must be saved all the same.
      - if: always()
        uses: actions/cache/save@v4
        with:
          path: |
            reports/out/history
            reports/out/.cache
          key: balance-${{ github.run_id }}-${{ github.run_attempt }}
