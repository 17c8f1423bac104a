# Each job is large enough to start a second thread. tools/sanitize runs this
# file under ThreadSanitizer.
threaded_jobs <- function() {
  withr::local_seed(1)
  n <- 60000
  rows <- data.frame(matrix(rnorm(n * 6), n), id = rep(seq_len(n / 4), 4))
  rows$level <- factor(sample(60, n, TRUE))
  rows$y <- rbinom(n, 1, plogis(rows$X1))
  model <- y ~ X1 + X2 + X3 + X4 + X5 + X6
  null <- qglm(y ~ X1, binomial, rows[1:1000, ])
  candidates <- matrix(rbinom(1000 * 2000, 2, 0.2), 1000)
  p <- runif(6e5)
  list(
    dense = function() coef(qglm(model, binomial, rows)),
    coded = function() coef(qglm(y ~ X1 + level, quasipoisson, rows)),
    penalised = function() {
      coef(qglm(model, binomial, rows, penalty = "jeffreys"))
    },
    robust = function() vcov(qglm(model, binomial, rows), type = "HC3"),
    gee = function() {
      vcov(qgee(model, binomial, rows, id = id, corstr = "exchangeable"))
    },
    pgee = function() {
      vcov(qgee(model, binomial, rows, id = id, method = "pgee"))
    },
    scan = function() collinearity_test(null, candidates)$p.value,
    resample = function() {
      withr::with_seed(1, {
        collinearity_test(null, candidates, calibration = "gaussian")$p.value
      })
    },
    combine = function() hmp_test(p)$p.value
  )
}

running_threads <- function() length(list.files("/proc/self/task"))

test_that("every method gives the same bits on one thread and two", {
  for (job in threaded_jobs()) {
    expect_identical(
      withr::with_options(list(quasifit.threads = 1), job()),
      job()
    )
  }
})

test_that("every method works in a fork of a process that has used threads", {
  skip_on_os("windows")
  skip_on_cran()
  jobs <- threaded_jobs()
  here <- lapply(jobs, do.call, list())
  expect_identical(
    parallel::mclapply(jobs, do.call, list(), mc.cores = 2),
    here
  )
})

test_that("an interrupt leaves no thread running, and harms no later call", {
  skip_if_not(dir.exists("/proc/self/task"))
  skip_on_cran()
  parent <- Sys.getpid()
  for (job in threaded_jobs()) {
    expected <- job()
    before <- running_threads()
    outcome <- tryCatch(
      {
        signal <- parallel::mcparallel({
          Sys.sleep(0.05)
          tools::pskill(parent, tools::SIGINT)
        })
        deadline <- Sys.time() + 60
        while (Sys.time() < deadline) {
          job()
        }
      },
      interrupt = function(condition) "interrupted"
    )
    parallel::mccollect(signal)
    expect_identical(outcome, "interrupted")
    expect_lte(running_threads(), before)
    expect_identical(job(), expected)
  }
})

test_that("an error in a user's variance leaves no thread running", {
  skip_if_not(dir.exists("/proc/self/task"))
  withr::local_seed(1)
  rows <- data.frame(x = rnorm(1e5), y = rpois(1e5, 3), id = 1:25000)
  failing <- function() {
    passes <- 0
    quasi_family(
      function(mu) {
        passes <<- passes + (length(unique(mu)) > 1000)
        if (passes > 3) {
          stop("no more")
        }
        mu
      },
      "log"
    )
  }
  before <- running_threads()
  expect_error(
    qglm(y ~ x, failing(), rows),
    "no more",
    class = "quasifit_error"
  )
  expect_error(
    qgee(y ~ x, failing(), rows, id = id, corstr = "exchangeable"),
    "no more",
    class = "quasifit_error"
  )
  expect_lte(running_threads(), before)
})
