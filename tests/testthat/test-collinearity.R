test_that("the statistic and closed-form p-values match reference values", {
  expected <- cbind(
    c(0.7623980899, 11.62501695, 0.002602825904, 0.002367112841, 5.90962343e-4),
    c(0.768049605, 15.92422967, 2.637171708e-4, 2.438361525e-4, 1.132977482e-6),
    c(0.8172039425, 13.35644567, 0.001030143753, 9.439945406e-4, 7.779297639e-5)
  )
  found <- vapply(
    reference_nulls(),
    function(null) {
      run <- function(name) {
        collinearity_test(null, reference_candidates(), calibration = name)
      }
      test <- run("beta")
      expect_equal(test$parameter, c(candidates = 4))
      c(
        as.data.frame(test)$cosine[1],
        test$statistic,
        run("chisq")$p.value,
        run("asymptotic")$p.value,
        test$p.value
      )
    },
    numeric(5)
  )
  expect_lt(max(abs(found / expected - 1)), 1e-8)
})

test_that("saddlepoint p-values match reference values", {
  unguarded <- function(fit) {
    null <- collinearity_null(fit)
    law <- error_law(null)
    if (law$dispersion > 0) {
      law$guard[] <- 0
    }
    block <- candidate_block(reference_candidates(), null, FALSE)
    4 * exp(min(scan_block(block, null, law)$log_p, na.rm = TRUE))
  }
  found <- vapply(reference_nulls(), unguarded, 0)
  expected <- c(0.0029824125, 0.01119441954, 0.001329559349)
  expect_lt(max(abs(found / expected - 1)), 1e-6)
})

test_that("scores equal statmod's for any family, link, weights and offset", {
  skip_if_not_installed("statmod")
  d <- scan_data(301)
  rows <- d$rows
  fits <- list(
    settled_glm(hit ~ x + g, binomial, rows),
    settled_glm(share ~ x, binomial("cloglog"), rows, weights = w),
    settled_glm(count ~ x + offset(log(w)), quasipoisson, rows),
    settled_glm(count ~ x, poisson("sqrt"), rows),
    settled_glm(size ~ x * g, Gamma, rows, weights = w),
    settled_glm(size ~ x, inverse.gaussian("log"), rows),
    settled_glm(size ~ 0 + x, gaussian, rows, weights = w)
  )
  for (fit in fits) {
    for (width in vector_widths()) {
      withr::local_options(quasifit.vector_width = width)
      expect_equal(
        scan_table(fit, d$v)$statistic,
        statmod::glm.scoretest(fit, d$v),
        tolerance = 1e-8
      )
    }
  }
})

test_that("the beta p-value is that of lm()'s t test", {
  d <- scan_data()
  expected <- apply(d$v, 2, function(v) {
    coef(summary(lm(size ~ x + g + v, d$rows, weights = w)))["v", 4]
  })
  table <- scan_table(
    lm(size ~ x + g, d$rows, weights = w),
    d$v,
    calibration = "beta"
  )
  expect_equal(table$p.value, expected, tolerance = 1e-10)
  expect_equal(table$p.adjusted, p.adjust(expected, "bonferroni"))
})

test_that("the binomial saddlepoint follows its formula at every width", {
  for (n in c(60, 2000)) {
    d <- scan_data(n, 4)
    v <- d$v + outer(d$rows$hit, c(6, -8, 9, 12) / sqrt(n))
    fit <- settled_glm(hit ~ x, binomial, d$rows)
    g <- plain_geometry(fit, v)
    mu <- fitted(fit)
    s <- sqrt(mu * (1 - mu))
    cumulants <- function(theta) {
      tilted <- plogis(qlogis(mu) + theta / s)
      cbind(
        log1p(mu * expm1(theta / s)) - mu * theta / s,
        (tilted - mu) / s,
        tilted * (1 - tilted) / s^2
      )
    }
    z <- g$z * sqrt(1 - colSums(g$u^2 * rowSums(g$q^2)))
    expected <- 2 * pnorm(-abs(z))
    for (j in which(abs(z) > 2)) {
      expected[j] <- plain_saddlepoint(g$u[, j], z[j], cumulants)
    }
    for (width in vector_widths()) {
      withr::local_options(quasifit.vector_width = width)
      expect_equal(
        scan_table(fit, v)$log.p.value,
        log(expected),
        tolerance = 1e-7
      )
    }
  }
})

test_that("the saddlepoint is near the exact tail of 2^16 responses", {
  set.seed(3)
  n <- 16
  mu <- runif(n, 0.1, 0.5)
  v <- rnorm(n)
  responses <- unname(as.matrix(expand.grid(rep(list(0:1), n))))
  chance <- exp(responses %*% qlogis(mu) + sum(log1p(-mu)))
  score <- abs(responses %*% v - sum(mu * v))
  by_size <- order(score, decreasing = TRUE)
  tails <- cumsum(chance[by_size])
  for (level in c(0.02, 1e-3, 1e-4)) {
    k <- which(tails > level)[1]
    y <- responses[by_size[k], ]
    test <- collinearity_test(y ~ 0 + offset(qlogis(mu)), v, family = binomial)
    expect_lt(abs(test$log.p.value - log(tails[k])), log(1.15))
  }
})

test_that("a score on a lattice is moved half a step", {
  # With no columns in the null, the carriers' cases are exactly binomial.
  carrier <- rep(1:0, c(40, 160))
  for (cases in c(7, 10, 15)) {
    y <- replace(numeric(200), c(seq_len(cases), 101:108), 1)
    test <- collinearity_test(
      y ~ 0 + offset(rep(qlogis(0.05), 200)),
      carrier,
      family = binomial
    )
    exact <- pbinom(cases - 1, 40, 0.05, lower.tail = FALSE, log.p = TRUE)
    # Half a step errs on the safe side, by a known function of the tilt.
    half <- (qlogis((cases - 0.5) / 40) - qlogis(0.05)) / 2
    expect_gt(test$log.p.value, exact)
    expect_lt(abs(test$log.p.value - exact - log(sinh(half) / half)), 0.05)
  }
})

test_that("every form of the null gives one answer", {
  d <- scan_data()
  rows <- d$rows
  expected <- collinearity_test(qglm(share ~ x, binomial, rows, w), d$v)
  for (test in list(
    collinearity_test(glm(share ~ x, binomial, rows, w), d$v),
    collinearity_test(glm(share ~ x, binomial, rows, w, model = FALSE), d$v),
    collinearity_test(
      glm(cbind(share * w, w - share * w) ~ x, binomial, rows),
      d$v
    ),
    collinearity_test(glm(share ~ x + I(2 * x), binomial, rows, w), d$v),
    collinearity_test(share ~ x, d$v, rows, family = binomial, weights = w),
    collinearity_test(
      qglm_fit(cbind(1, rows$x), rows$share, rows$w, family = binomial()),
      d$v
    )
  )) {
    expect_same_scan(test, expected, 1e-8)
  }
})

test_that("the answer ignores row order, units and which outcome is coded 1", {
  d <- scan_data(p = 200)
  run <- function(formula, family, order = 1:60, v = d$v) {
    scan_table(
      formula,
      v[order, ],
      d$rows[order, ],
      family = family
    )$log.p.value
  }
  expect_equal(run(1 - hit ~ x, binomial), run(hit ~ x, binomial))
  expect_equal(run(count ~ x, poisson, sample(60)), run(count ~ x, poisson))
  expected <- run(size ~ x, gaussian)
  expect_equal(run(-1e40 * size ~ x, gaussian), expected)
  for (unit in c(1e-250, -1e250)) {
    expect_equal(run(size ~ x, gaussian, v = d$v * unit), expected)
  }
})

test_that("p-values far below the smallest double keep their logs", {
  set.seed(1)
  v <- matrix(rnorm(6000), 2000)
  y <- v[, 2] + rnorm(2000) / 2
  t <- coef(summary(lm(y ~ v[, 2])))[2, 3]
  test <- collinearity_test(y ~ 1, v, calibration = "beta")
  expect_equal(test$log.p.value, log(6) + pt(-t, 1998, log.p = TRUE))
  expect_output(print(test), "p-value = [0-9.]+e-[67][0-9]{2}")
  expect_equal(hmp_test(test)$log.p.value, test$log.p.value)
})

test_that("nulls and options that cannot be used are refused", {
  d <- scan_data()
  rows <- d$rows
  fit <- lm(size ~ x, rows)
  refused <- function(cause, ...) {
    expect_error(collinearity_test(...), class = paste0("quasifit_", cause))
  }
  refused("unsupported", qgee(size ~ x, data = rows, id = gl(20, 3)), d$v)
  refused(
    "unsupported",
    qglm(hit ~ x, binomial, rows, penalty = "jeffreys"),
    d$v
  )
  refused(
    "unsupported",
    size ~ x,
    d$v,
    rows,
    "bootstrap",
    family = quasipoisson
  )
  refused("unsupported", qglm(size ~ x, data = rows, cluster = ~g), d$v)
  refused("needs_rows", fit, ~w, data_parts(1:2, function(k) rows))
  refused("bad_argument", lm(cbind(size, count) ~ x, rows), d$v)
  refused("bad_argument", fit)
  refused("bad_argument", fit, d$v, calibration = "exact")
  refused("bad_argument", fit, d$v, calibration = "beta", statistic = "sum")
  refused("bad_argument", fit, d$v, draws = 0)
  refused("bad_argument", fit, d$v, impute = NA)
  refused("bad_argument", fit, d$v, family = binomial)
  refused("bad_argument", fit, size ~ w)
  refused("bad_argument", fit, d$v[, 0])
  refused("bad_argument", fit, ~1)
  refused("bad_argument", fit, array("a", c(60, 2)))
  refused("bad_argument", fit, list(1, 2))
  refused("bad_data", fit, d$v[-1, ])
  refused("bad_data", fit, ~absent)
  refused("bad_data", fit, cbind(1, rows$x))
})

test_that("the methods show, count and pass on the candidates", {
  d <- scan_data()
  v <- cbind(
    d$v,
    strong = d$rows$size + d$v[, 1] / 4,
    flat = 1,
    copy = d$v[, 2]
  )
  test <- collinearity_test(size ~ x, v, d$rows)
  table <- as.data.frame(test)
  expect_s3_class(test, "htest")
  expect_named(
    table,
    c("term", "cosine", "statistic", "p.value", "log.p.value", "p.adjusted")
  )
  expect_equal(test$leading$term[1], "strong")
  expect_equal(test$p.value, min(table$p.adjusted, na.rm = TRUE))
  expect_equal(tidy(test), table)
  expect_equal(glance(test)$candidates, 16)
  expect_equal(
    summary(test)$counts,
    c(given = 18, untestable = 1, duplicated = 1, significant = 1)
  )
  expect_output(print(summary(test)), "1 untestable")
  expect_equal(
    hmp_test(test)$log.p.value,
    hmp_test(table$p.value, na.rm = TRUE)$log.p.value
  )
  expect_equal(hmp_search(test)$members[[1]], c(strong = 16))

  withr::local_pdf(NULL)
  for (name in names(marginal_laws)) {
    test <- collinearity_test(size ~ x, v, d$rows, name, draws = 99)
    expect_identical(plot(test, main = name), test)
    expect_equal(
      test$n * test$scan$cosine[16]^2 > critical_statistic(test, 0.05),
      TRUE
    )
  }
  expect_error(plot(test, which = 3), class = "quasifit_bad_argument")
})
