# Include this in .gitlab-ci.yml. Set the CI variable GAMUT_URL to Gamut's git URL, put your stacks into
# gamut.toml, and add a pipeline schedule for the nightly job. The runner needs shm_size of 1 GiB or more.
.gamut:
  image:
    name: mambaorg/micromamba:2-debian12-slim
    docker:
      user: root
  timeout: 90 minutes
  variables:
    GAMUT_REF: main  # A tag or a whole commit hash works too.
    GAMUT_CACHE: $CI_PROJECT_DIR/.gamut/cache
  before_script:
    - apt-get update -qq && apt-get install -y -qq --no-install-recommends ca-certificates cmake g++ git make openssh-client
    - git init -q /tmp/gamut && git -C /tmp/gamut fetch --depth 1 "$GAMUT_URL" "$GAMUT_REF" && git -C /tmp/gamut checkout -q FETCH_HEAD
    - prefix=$CI_PROJECT_DIR/.gamut/installed/$(git -C /tmp/gamut rev-parse HEAD)
    - '[ -e "$prefix/bin/gamut" ] || { rm -rf .gamut/installed && /tmp/gamut/ci/install "$prefix"; }'
  artifacts:
    when: always
    expose_as: Gamut
    paths:
      - gamut-results/
    reports:
      junit: gamut-results/junit.xml

gamut:
  extends: .gamut
  rules:
    - if: $CI_PIPELINE_SOURCE != "schedule"
  cache:
    key:
      files: [gamut.toml]
    paths: [.gamut/]
    when: always
  script:
    - '"$prefix/bin/gamut" run gamut.toml --level smoke'

gamut-newest:
  extends: .gamut
  rules:
    - if: $CI_PIPELINE_SOURCE == "schedule"
  # Each night is compared with the last night that passed. To accept a regression, change night-1 to night-2.
  cache:
    key: gamut-night-1
    paths: [.gamut/installed/, .gamut/last-night/]
  script:
    - '"$prefix/share/gamut/templates/nightly.sh" "$prefix" .gamut/last-night'
