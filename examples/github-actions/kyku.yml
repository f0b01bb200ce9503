# Copy this to .github/workflows/ in an infra crate that keeps its state in a bucket.
#
# A pull request gets a preview. A merge saves a plan, and `apply` carries out that plan or nothing.
# In the repository's settings, limit the environments `prod-plan` and `prod` to the branch `main`,
# and give `prod` required reviewers: without them, nobody reads the saved plan before it is applied.
#
# The workflow has a key of its own, which can be removed without touching anyone else's:
#
#   cargo add kyku-runtime --features age
#   age-keygen -o ci.key && kyku keys add ci --age "$(age-keygen -y ci.key)" --env prod
#   for env in prod-plan prod; do gh secret set STATE_AGE_KEY --env "$env" < ci.key; done && rm ci.key
name: Infrastructure

on:
  pull_request:
  push:
    branches: [main]

permissions:
  contents: read

env:
  AWS_REGION: eu-central-1

jobs:
  # It runs the pull request's code, so it gets no key. It still sees that a stored secret has changed.
  preview:
    if: github.event_name == 'pull_request'
    runs-on: ubuntu-latest
    permissions:
      contents: read
      pull-requests: write
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: Swatinem/rust-cache@v2
      - run: cargo test --locked
      - run: cargo run --locked -- plan --env prod --format markdown > plan.md
        env:
          HCLOUD_TOKEN: ${{ secrets.HCLOUD_READ_TOKEN }}
          AWS_ACCESS_KEY_ID: ${{ secrets.STATE_READ_KEY_ID }}
          AWS_SECRET_ACCESS_KEY: ${{ secrets.STATE_READ_SECRET }}
      - run: gh pr comment "$NUMBER" --body-file plan.md --edit-last --create-if-none
        env:
          GH_TOKEN: ${{ github.token }}
          NUMBER: ${{ github.event.number }}

  # With the key, this plan also shows what any other changed secret updates or replaces.
  # Give it, and `apply`, each variable that the stack reads with `Secret::from_env`.
  plan:
    if: github.event_name == 'push'
    runs-on: ubuntu-latest
    environment: prod-plan
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: Swatinem/rust-cache@v2
      - run: (umask 077 && printenv KEY > "$RUNNER_TEMP/ci.key")
        env:
          KEY: ${{ secrets.STATE_AGE_KEY }}
      - run: cargo run --locked -- plan --env prod --out prod.plan --format markdown >> "$GITHUB_STEP_SUMMARY"
        env:
          HCLOUD_TOKEN: ${{ secrets.HCLOUD_READ_TOKEN }}
          KYKU_IDENTITY: ${{ runner.temp }}/ci.key
          AWS_ACCESS_KEY_ID: ${{ secrets.STATE_READ_KEY_ID }}
          AWS_SECRET_ACCESS_KEY: ${{ secrets.STATE_READ_SECRET }}
      - uses: actions/upload-artifact@v4
        with:
          name: plan
          path: prod.plan
          if-no-files-found: error
          overwrite: true

  # If the plan no longer holds, this fails and changes nothing: run all jobs again.
  apply:
    needs: plan
    runs-on: ubuntu-latest
    environment: prod
    concurrency: apply-prod
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: Swatinem/rust-cache@v2
      - uses: actions/download-artifact@v4
        with:
          name: plan
      - run: (umask 077 && printenv KEY > "$RUNNER_TEMP/ci.key")
        env:
          KEY: ${{ secrets.STATE_AGE_KEY }}
      # With `exec`, a cancellation reaches Kyku, which finishes its calls and saves.
      - run: exec cargo run --locked -- apply prod.plan --env prod --lock-timeout 10m
        env:
          HCLOUD_TOKEN: ${{ secrets.HCLOUD_TOKEN }}
          KYKU_IDENTITY: ${{ runner.temp }}/ci.key
          AWS_ACCESS_KEY_ID: ${{ secrets.STATE_KEY_ID }}
          AWS_SECRET_ACCESS_KEY: ${{ secrets.STATE_SECRET }}
