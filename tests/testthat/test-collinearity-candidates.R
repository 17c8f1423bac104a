test_that("candidates that the null spans are NA, and are not counted", {
  d <- scan_data()
  fit <- qglm(count ~ x + g, poisson, d$rows)
  spanned <- cbind(0, 7, 3 * d$rows$x - 1e6, d$rows$g == 2)
  test <- collinearity_test(fit, cbind(spanned, d$v))
  expect_true(all(is.na(as.data.frame(test)[1:4, -1])))
  expect_equal(test$p.value, collinearity_test(fit, d$v)$p.value)
  expect_equal(test$parameter, c(candidates = 15))
})

test_that("a large mean, or nearness to the span, costs no digits", {
  d <- scan_data()
  fit <- qglm(hit ~ x, binomial, d$rows)
  v <- round(8 * d$v)
  expected <- collinearity_test(fit, v)
  expect_same_scan(collinearity_test(fit, v + 1e12), expected)
  expect_same_scan(collinearity_test(fit, v + 1e7 * d$rows$x), expected, 1e-8)
})

test_that("copies count once", {
  d <- scan_data()
  d$v[, 1] <- d$v[, 1] + d$rows$count / 2
  fit <- qglm(count ~ x, poisson, d$rows)
  copies <- cbind(d$v[, rep(1:15, 10)], 5 - 3 * d$v, d$v + d$rows$x)
  for (name in c("saddlepoint", "gaussian", "signflip")) {
    run <- function(v) {
      set.seed(1)
      collinearity_test(fit, v, calibration = name, draws = 99)[c(
        "parameter",
        "log.p.value"
      )]
    }
    expect_equal(run(copies), run(d$v))
  }
})

test_that("factors give every level, and formulas every product", {
  rows <- scan_data()$rows
  fit <- lm(size ~ x, rows)
  levels <- model.matrix(~ 0 + g, rows)
  expected <- collinearity_test(fit, levels)
  expect_same_scan(collinearity_test(fit, ~g), expected)
  expect_same_scan(
    collinearity_test(fit, data.frame(as.character(rows$g))),
    expected
  )
  expect_equal(
    collinearity_test(fit, ~ relevel(g, 3))$p.value,
    expected$p.value
  )

  test <- collinearity_test(size ~ x, ~ g * w + poly(count, 2), rows)
  columns <- cbind(levels, rows$w, poly(rows$count, 2), levels * rows$w)
  expect_same_scan(test, collinearity_test(fit, columns))
  expect_equal(as.data.frame(test)$term[c(1, 4, 9)], c("g1", "w", "g3:w"))

  odd <- data.frame(
    y = rows$size,
    `a b` = rows$x,
    `if` = rows$hit > 0,
    check.names = FALSE
  )
  expect_same_scan(
    collinearity_test(y ~ 1, ~., odd),
    collinearity_test(y ~ 1, odd[-1], odd)
  )
})

test_that("separated rows and rows of no weight are left out", {
  d <- scan_data()
  rows <- d$rows
  rows$hit[rows$g == 1] <- 0
  kept <- rows$g != 1
  expected <- collinearity_test(
    hit ~ x + g,
    d$v[kept, ],
    rows[kept, ],
    family = binomial
  )
  for (fit in suppressWarnings(list(
    glm(hit ~ x + g, binomial, rows),
    qglm(hit ~ x + g, binomial, rows),
    glm(hit ~ x + g, binomial, rows, weights = as.numeric(kept))
  ))) {
    test <- collinearity_test(fit, d$v)
    expect_equal(test$n, 40)
    expect_same_scan(test, expected, 1e-8)
  }
})

test_that("a null that leaves no variation is an error", {
  d <- scan_data()
  separated <- suppressWarnings(glm(x > 0.5 ~ x, binomial, d$rows))
  expect_error(collinearity_test(separated, d$v), class = "quasifit_separation")
  expect_error(
    collinearity_test(lm(2 * x + 1 ~ x, d$rows), d$v),
    class = "quasifit_exact_fit"
  )
})

test_that("rows that the null dropped are dropped from the candidates", {
  d <- scan_data()
  rows <- d$rows
  rows$x[c(3, 17)] <- NA
  d$v[3, ] <- NA
  for (kept in list(!is.na(rows$x), !is.na(rows$x) & rows$w > 2)) {
    expected <- collinearity_test(lm(size ~ x, rows[kept, ]), d$v[kept, ])
    fits <- if (sum(kept) == 58) {
      list(
        lm(size ~ x, rows),
        qglm(size ~ x, data = rows, na.action = na.exclude)
      )
    } else {
      list(
        lm(size ~ x, rows, w > 2),
        qglm(size ~ x, data = rows, subset = w > 2)
      )
    }
    for (fit in fits) {
      expect_same_scan(collinearity_test(fit, d$v), expected)
      expect_same_scan(collinearity_test(fit, d$v[kept, ]), expected)
    }
  }
})

test_that("rows that `subset` repeats or reorders are followed", {
  d <- scan_data()
  for (taken in list(60:1, c(1:59, 1), sample(60, 80, TRUE))) {
    expect_same_scan(
      collinearity_test(size ~ x, d$v, d$rows, subset = taken),
      collinearity_test(size ~ x, d$v[taken, ], d$rows[taken, ])
    )
  }
})

test_that("rows that have moved since the fit are an error", {
  rows <- scan_data()$rows
  fit <- lm(size ~ x, rows)
  bare <- lm(size ~ x, rows, model = FALSE)
  expect_same_scan(collinearity_test(bare, ~w), collinearity_test(fit, ~w))
  rows <- rows[60:1, ]
  expect_error(collinearity_test(fit, rows["w"]), "another order")
  expect_error(collinearity_test(fit, ~w, rows), "another order")
  rownames(rows) <- NULL
  expect_error(collinearity_test(fit, ~w), "have changed")
  expect_error(collinearity_test(bare, rows$w), "have changed")
})

test_that("both formulas may find their variables without `data`", {
  rows <- scan_data()$rows
  expect_same_scan(
    with(rows, collinearity_test(size ~ x, ~ w + g)),
    collinearity_test(size ~ x, ~ w + g, rows)
  )
})

test_that("missing values are named, or filled in with the mean", {
  d <- scan_data()
  fit <- qglm(hit ~ x, binomial, d$rows)
  v <- matrix(rpois(180, 2), 60, dimnames = list(NULL, c("a", "b", "c")))
  v[c(2, 9), "b"] <- NA
  expect_error(
    collinearity_test(fit, v),
    "missing values: b",
    class = "quasifit_bad_data"
  )
  filled <- replace(v, is.na(v), mean(v[, "b"], na.rm = TRUE))
  expect_same_scan(
    collinearity_test(fit, v, impute = TRUE),
    collinearity_test(fit, filled)
  )
  expect_equal(sum(is.na(v)), 2)
  expect_error(
    collinearity_test(fit, replace(filled, 1, Inf), impute = TRUE),
    "infinite values: a"
  )
})

test_that("every kind of matrix gives the same answer", {
  skip_if_not_installed("Matrix")
  d <- scan_data(203)
  d$rows$x[5] <- NA
  v <- matrix(runif(203 * 101) < 0.03, 203)
  v[, 7] <- FALSE
  sparse <- Matrix::Matrix(v, sparse = TRUE)
  forms <- list(
    v,
    v + 0L,
    array(as.raw(v), dim(v)),
    as.data.frame(v),
    sparse,
    sparse * 1,
    methods::as(sparse, "TsparseMatrix"),
    Matrix::Matrix(v + 0, sparse = FALSE)
  )
  for (fit in list(qglm(hit ~ x, binomial, d$rows), lm(size ~ x + g, d$rows))) {
    for (name in c("saddlepoint", "bootstrap")) {
      run <- function(v) {
        set.seed(1)
        collinearity_test(fit, v, calibration = name, draws = 40)
      }
      expected <- run(v + 0)
      for (form in forms) {
        expect_same_scan(run(form), expected)
      }
    }
  }
})

expect_parts_agree <- function(cluster) {
  d <- scan_data(p = 40)
  d$rows$x[4] <- NA
  v <- cbind(d$v, d$v[, 1:2], 1, d$v[, 3] + d$rows$count)
  colnames(v) <- paste0("c", 1:44)
  blocks <- list(
    v[, 1:13],
    v[, 0],
    as.data.frame(v[, 14:40]),
    v[, 43:41][, 3:1],
    v[, 44, drop = FALSE]
  )
  files <- file.path(withr::local_tempdir(), seq_along(blocks))
  Map(saveRDS, blocks, files)
  parts <- data_parts(files, cluster = cluster)
  fit <- qglm(count ~ x, poisson, d$rows)
  compare <- function(...) {
    tests <- lapply(list(parts, v), function(candidates) {
      set.seed(1)
      collinearity_test(fit, candidates, draws = 99, ...)
    })
    expect_same_scan(tests[[1]], tests[[2]])
    testthat::expect_equal(
      tests[[1]]$leading,
      tests[[2]]$leading,
      tolerance = 1e-10
    )
  }
  for (name in names(marginal_laws)) {
    compare(calibration = name)
  }
  compare(statistic = "sum")

  saveRDS(v[1:7, ], files[3])
  testthat::expect_error(
    collinearity_test(fit, parts),
    "In part 3",
    class = "quasifit_bad_data"
  )
}

test_that("candidates in parts give the answer of the whole", {
  expect_parts_agree(NULL)
})

test_that("so do parts on a cluster", {
  skip_on_cran()
  cluster <- parallel::makeCluster(2, master = "127.0.0.1")
  withr::defer(parallel::stopCluster(cluster))
  expect_parts_agree(cluster)
})
