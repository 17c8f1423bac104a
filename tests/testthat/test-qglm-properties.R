native_families <- function() {
  with_links <- function(family, links) {
    lapply(links, function(link) family(link = link))
  }
  c(
    with_links(gaussian, c("identity", "log", "inverse")),
    with_links(binomial, c("logit", "probit", "cloglog", "cauchit", "log")),
    with_links(poisson, c("log", "identity", "sqrt")),
    with_links(Gamma, c("inverse", "log", "identity")),
    with_links(inverse.gaussian, c("1/mu^2", "inverse", "log", "identity")),
    list(
      quasibinomial(),
      quasipoisson(),
      quasi(power(1 / 3), "mu"),
      quasi_power(1.5),
      quasi_power(2.5, "sqrt"),
      quasi_negbin(3),
      quasi_wedderburn(),
      quasi_wedderburn("probit")
    )
  )
}

test_that("every native family agrees with glm() at every vector width", {
  set.seed(1)
  for (family in native_families()) {
    expect_identical(family_engine(family)$batch_rows, 0L)
    data <- simulate_rows(sample(50:300, 1), family)
    oracle <- converged_glm(
      y ~ a * g + b,
      family,
      data,
      weights = w,
      offset = o
    )
    for (width in vector_widths()) {
      withr::local_options(quasifit.vector_width = width)
      fit <- qglm(y ~ a * g + b, family, data, weights = w, offset = o)
      expect_same_fit(fit, oracle)
    }
    vectors <- c(
      "fitted.values",
      "linear.predictors",
      "residuals",
      "weights",
      "prior.weights",
      "y"
    )
    expect_equal(fit[vectors], oracle[vectors], tolerance = 1e-8)
    expect_equal(logLik(fit), logLik(oracle), tolerance = 1e-8)
  }
})

test_that("large fits, which start from a subsample, agree with glm()", {
  set.seed(2)
  n <- 40000
  x <- cbind(1, matrix(rnorm(n * 24, sd = 0.1), n))
  eta <- drop(x %*% rep(0.5, 25))
  responses <- list(
    list(binomial(), rbinom(n, 1, plogis(eta))),
    list(Gamma("log"), rgamma(n, 2, 2 / exp(eta))),
    list(gaussian(), rnorm(n, eta))
  )
  for (case in responses) {
    fit <- qglm_fit(x, case[[2]], family = case[[1]])
    oracle <- glm(
      case[[2]] ~ 0 + x,
      case[[1]],
      start = coef(fit),
      epsilon = 1e-14
    )
    expect_close(coef(fit), coef(oracle))
    expect_close(diag(vcov(fit)), diag(vcov(oracle)))
    expect_equal(fitted(fit), unname(fitted(oracle)), tolerance = 1e-10)
  }
})

test_that("a rare column that the subsample misses is still estimated", {
  set.seed(3)
  data <- data.frame(a = rnorm(40000), rare = 0)
  data$rare[200:205] <- 1
  data$y <- rpois(40000, exp(data$a / 2 + 2 * data$rare))
  fit <- qglm(y ~ a + rare, poisson, data)
  expect_same_fit(
    fit,
    glm(y ~ a + rare, poisson, data, start = coef(fit), epsilon = 1e-14)
  )
})

test_that("the thread count changes no bit", {
  set.seed(4)
  data <- simulate_rows(60000, binomial())
  data$many <- factor(sample(40, 60000, TRUE))
  for (width in vector_widths()) {
    fits <- lapply(1:2, function(threads) {
      withr::local_options(
        quasifit.threads = threads,
        quasifit.vector_width = width
      )
      fit <- qglm(y ~ a * b + many, binomial("probit"), data, weights = w)
      unclass(fit)[c(
        "coefficients",
        "core",
        "deviance",
        "pearson",
        "fitted.values"
      )]
    })
    expect_identical(fits[[1]], fits[[2]])
  }
})

test_that("rank is found as glm() finds it", {
  set.seed(5)
  for (run in 1:40) {
    n <- sample(c(5, 12, 80), 1)
    x <- cbind(1, matrix(round(rnorm(n * 7), 2), n))
    for (j in sample(3:8, 2)) {
      x[, j] <- x[, 1:(j - 1)] %*% sample(c(0, 0, 1, -0.3, 7), j - 1, TRUE)
    }
    y <- rnorm(n)
    expect_equal(coef(qglm_fit(x, y)), coef(glm.fit(x, y)), tolerance = 1e-7)
  }
})

test_that("ill-conditioned designs keep glm()'s digits", {
  digits <- function(actual, exact) min(15, -log10(abs(actual / exact - 1)))
  expect_as_accurate <- function(x, y, coefficients, variances) {
    errors <- function(fit) sqrt(diag(chol2inv(fit$R)))
    withr::local_options(quasifit.vector_width = 2)
    ours <- qglm_fit(x, y)
    theirs <- glm.fit(x, y)
    expect_gt(
      digits(coef(ours), coefficients),
      digits(coef(theirs), coefficients) - 1
    )
    expect_gt(
      digits(sqrt(diag(vcov(ours, dispersion = 1))), sqrt(variances)),
      digits(errors(theirs), sqrt(variances)) - 1
    )
  }
  # The exact values come from rational arithmetic.
  whole <- round(t(t(longley) * c(10, 1000, 10, 10, 1000, 1, 1000)))
  expect_as_accurate(
    cbind(1, whole[, 1:6]),
    whole[, 7],
    c(
      -3482258.6345958184,
      1.5061872271373296,
      -0.035819179292591014,
      -2.020229803816825,
      -1.033226867173592,
      -0.051104105653580714,
      1829.1514646135518
    ),
    c(
      8531122.567458304,
      0.0007758612529951169,
      1.2069031668748675e-08,
      2.56665052517987e-06,
      4.940326025628087e-07,
      5.499385426310199e-07,
      2.23229587472616
    )
  )
  powers <- outer(0:20, 0:5, `^`)
  expect_as_accurate(
    powers,
    rowSums(powers),
    rep(1, 6),
    c(
      0.83164661425531,
      1.0028889492374484,
      0.10903865418058109,
      0.0018486090918660915,
      5.722065807541645e-06,
      2.2650320469677046e-09
    )
  )
  powers <- outer(0:20, 0:8, `^`)
  expect_as_accurate(
    powers,
    rowSums(powers),
    rep(1, 9),
    c(
      0.98322916463846,
      8.347784435991928,
      6.369415970307106,
      0.8423450009351043,
      0.02914821967338193,
      0.00031153783234255834,
      1.0514233863549112e-06,
      9.799103851162192e-10,
      1.525471713645618e-13
    )
  )
  timestamps <- cbind(1, 1.7e9 + 60 * (0:11), digits_of_pi)
  expect_as_accurate(
    timestamps,
    rising_counts,
    c(-61258913.10410823, 0.03603465404394577, 0.36645336605890605),
    c(7459191713223.094, 2.5810347514414836e-06, 0.018802594670406732)
  )
})

test_that("a concave path to a lesser maximum is not the last word", {
  x <- c(11, -38, -295, -62, -7, 20, 98, -26, 14, -92, 51, 114, -185, -62, 45)
  g <- factor(c(3, 2, 1, 2, 3, 1, 1, 2, 3, 3, 3, 1, 1, 2, 2))
  y <- c(12.7, 0.918, 0.441, 0.184, 1.34, 5.21, 5.1, 0.0762, 4.58, 2.04, 14.3)
  y <- c(y, 27.7, 0.496, 0.0602, 0.00151)
  expect_close(
    deviance(qglm(y ~ x + g, Gamma("identity"))),
    deviance(converged_glm(y ~ x + g, Gamma("identity")))
  )
})
