name: Deploy the policy

on:
  push:
    branches: [main]

permissions:
  contents: read

# One deploy at a time, so that an older policy never overtakes a newer one.
concurrency: deploy

jobs:
  deploy:
    runs-on: ubuntu-latest
    environment: production
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-node@v5
        with:
          node-version: 24
      - run: npm ci
      - run: npx --no toolgate check --strict --all-envs --format github
      - run: npx --no toolgate test --all-envs --format github
      # For each environment, add a step like this one with --env NAME.
      - run: npx --no wrangler deploy
        env:
          CLOUDFLARE_API_TOKEN: ${{ secrets.CLOUDFLARE_API_TOKEN }}
          CLOUDFLARE_ACCOUNT_ID: ${{ secrets.CLOUDFLARE_ACCOUNT_ID }}
