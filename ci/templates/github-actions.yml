# Copy to .github/workflows/gamut.yml. Set the repository variable GAMUT_URL to Gamut's git URL, and put
# your stacks into gamut.toml.
name: Gamut
on:
  push:
  pull_request:
  schedule:
    - cron: "17 2 * * *"
permissions:
  contents: read

jobs:
  gamut:
    runs-on: ubuntu-24.04
    timeout-minutes: 90
    env:
      GAMUT_URL: ${{ vars.GAMUT_URL }}
      GAMUT_REF: main  # A tag or a whole commit hash works too.
      NIGHTLY: ${{ github.event_name == 'schedule' }}
    steps:
      - uses: actions/checkout@v4
      - uses: mamba-org/setup-micromamba@v2

      - name: Fetch Gamut
        id: source
        run: |
          git init -q "$RUNNER_TEMP/gamut"
          git -C "$RUNNER_TEMP/gamut" fetch --depth 1 "$GAMUT_URL" "$GAMUT_REF"
          git -C "$RUNNER_TEMP/gamut" checkout -q FETCH_HEAD
          echo "commit=$(git -C "$RUNNER_TEMP/gamut" rev-parse HEAD)" >>"$GITHUB_OUTPUT"
      - uses: actions/cache/restore@v4
        id: installed
        with:
          path: ~/gamut
          key: gamut-${{ steps.source.outputs.commit }}
      - name: Install Gamut
        if: steps.installed.outputs.cache-hit != 'true'
        run: |
          "$RUNNER_TEMP/gamut/ci/install" ~/gamut
      - uses: actions/cache/save@v4
        if: steps.installed.outputs.cache-hit != 'true'
        with:
          path: ~/gamut
          key: ${{ steps.installed.outputs.cache-primary-key }}

      - name: Cache the stacks and their suites
        if: env.NIGHTLY != 'true'
        uses: actions/cache@v4
        with:
          path: ~/.cache/gamut
          key: stacks-${{ steps.source.outputs.commit }}-${{ hashFiles('gamut.toml') }}
      - name: Test our stacks
        if: env.NIGHTLY != 'true'
        run: ~/gamut/bin/gamut run gamut.toml --level smoke

      # Each night is compared with the last night that passed. To accept a regression, change night-1 to night-2
      # in both `key` and `restore-keys`.
      - name: Cache the last good night
        if: env.NIGHTLY == 'true'
        uses: actions/cache@v4
        with:
          path: last-night
          key: night-1-${{ github.run_id }}
          restore-keys: night-1-
      - name: Test the newest releases
        if: env.NIGHTLY == 'true'
        run: ~/gamut/share/gamut/templates/nightly.sh ~/gamut last-night

      - name: Summary
        if: ${{ !cancelled() }}
        run: find gamut-results -maxdepth 1 -name '*.md' -exec cat {} + >>"$GITHUB_STEP_SUMMARY"
      - name: Keep junit.xml and report.html
        if: ${{ !cancelled() }}
        uses: actions/upload-artifact@v4
        with:
          name: gamut-results
          path: gamut-results
