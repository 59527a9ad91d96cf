# Publishes the lectures with GitHub Pages, when you start it from the Actions tab.
# First choose "GitHub Actions" under Settings > Pages > Source.
name: Publish the site
on: workflow_dispatch
permissions:
  contents: read
concurrency: pages
jobs:
  build:
    runs-on: ubuntu-latest
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
      - name: Install course-svm, from a course folder's wheel or else from this repository
        run: |
          wheel=$(find .github -name 'course_svm-*.whl' | sort | tail -n 1)
          python -m pip install "${wheel:-.}[site]"
      - name: Install a font for the figures of a Chinese course
        if: hashFiles('.course-svm.language') != ''
        run: sudo apt-get update && sudo apt-get install -y fonts-noto-cjk
      - run: course-svm site _site
      - uses: actions/upload-pages-artifact@v5
        with:
          path: _site
  deploy:
    needs: build
    runs-on: ubuntu-latest
    permissions:
      pages: write
      id-token: write
    environment:
      name: github-pages
      url: ${{ steps.deployment.outputs.page_url }}
    steps:
      - id: deployment
        uses: actions/deploy-pages@v5
