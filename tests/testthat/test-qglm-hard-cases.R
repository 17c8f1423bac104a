# Small inputs that glm() gets wrong. The expected values come from Newton's
# method in 60-digit arithmetic, or from algebra.

test_that("no starting values are needed", {
  risks <- along_x(c(0, 1, 4, 4, 9, 7) / 10, w = 10)
  expect_estimates(
    qglm(y ~ x, binomial("log"), risks, weights = w),
    c(-1.99004833942, 0.358031755965),
    c(0.419263264281, 0.0950897795461)
  )
  expect_estimates(
    qglm(y ~ x, Gamma(), along_x(c(1, 8, 23, 9, 4, 107, 8, 6))),
    c(0.0833021940849, -0.00807224960955),
    c(0.0713774489037, 0.0129195485899)
  )
  expect_estimates(
    qglm(y ~ x, gaussian("log"), along_x(c(0, -1, 2, 3, 7, 11, 22, 39))),
    c(-0.620840639964, 0.613065641549),
    c(0.183792495466, 0.0277239723994)
  )
})

test_that("a poor start does no harm", {
  data <- along_x(c(0, 1, 0, 0, 1, 1, 0, 1, 1, 1))
  for (start in list(c(4, 0), c(-30, 20), c(900, 0), c(1e300, -1e300))) {
    expect_estimates(
      qglm(y ~ x, binomial, data, start = start),
      c(-1.37619704825, 0.427143129333),
      c(1.38187017681, 0.299400516561)
    )
  }
  expect_close(
    coef(qglm(y ~ x, binomial, data, mustart = y)),
    c(-1.37619704825, 0.427143129333)
  )
})

test_that("a non-canonical link does not oscillate", {
  expect_estimates(
    qglm(y ~ x, Gamma("log"), along_x(c(107, 15, 1, 1, 1, 1, 33, 93))),
    c(3.45505809832, -0.00145202178233),
    c(0.9704841246, 0.231990078125)
  )
})

test_that("the highest of several maxima is found", {
  data <- along_x(c(0.3, 13.8, 3.8, 43.8, 0.9, 2.7, 5.3, 3.7))
  for (family in list(inverse.gaussian("log"), Gamma("identity"))) {
    # A line is fixed by its means at the two ends, and all of those are valid.
    deviance_at <- function(log_ends) {
      ends <- family$linkfun(exp(log_ends))
      mu <- family$linkinv(ends[1] + diff(ends) * data$x / 7)
      sum(family$dev.resids(data$y, mu, 1))
    }
    starts <- expand.grid(c(-2, 1, 4), c(-2, 1, 4, 20))
    minima <- apply(starts, 1, function(start) {
      optim(start, deviance_at, control = list(reltol = 1e-13))$value
    })
    expect_gt(max(minima), min(minima) + 1)
    expect_close(deviance(qglm(y ~ x, family, data)), min(minima))
  }
})

test_that("the linear predictor is not clamped", {
  data <- data.frame(
    x = c(-1, 0, 1, 60),
    y = c(0.27, 0.5, 0.73, 0),
    w = c(1000, 1000, 1000, 1)
  )
  fit <- qglm(y ~ x, binomial, data, weights = w)
  expect_estimates(
    fit,
    c(-0.00149253767388, 0.847298305921),
    c(0.0386333844591, 0.048795020512)
  )
  expect_close(deviance(fit), 110.420355168)
})

test_that("rows far beyond underflow still count correctly", {
  data <- data.frame(x = c(0:7, 1e5), y = c(0, 0, 1, 0, 1, 0, 1, 1, 1))
  for (link in c("logit", "probit", "cloglog")) {
    fit <- expect_silent(qglm(y ~ x, binomial(link), data))
    expect_close(
      coef(fit),
      coef(converged_glm(y ~ x, binomial(link), data[1:8, ]))
    )
  }
  expect_estimates(
    qglm(y ~ x, binomial, transform(data, x = pmin(x, 200))),
    c(-2.0792952607, 0.594084360199),
    c(1.73286615904, 0.432241579646)
  )

  # One failure, where the probit's tail is about 1e-540.
  data <- data.frame(x = c(-1, 1, 50), y = c(0.16, 0.84, 0), w = c(1e7, 1e7, 1))
  fit <- qglm(y ~ x, binomial("probit"), data, weights = w)
  eta <- unname(predict(fit))
  hazard <- function(eta) {
    exp(dnorm(eta, log = TRUE) - pnorm(-eta, log.p = TRUE))
  }
  score <- with(data, w * (y * hazard(-eta) - (1 - y) * hazard(eta)))
  expect_lt(max(abs(crossprod(cbind(1, data$x), score))), 1e-6)
  expect_gt(abs(score[3]), 49)
})

test_that("the units of the response do not matter", {
  for (unit in c(1e-100, 1e-10, 1e10, 1e100)) {
    expect_estimates(
      qglm(y ~ x, quasi("log", "mu"), along_x(rising_counts * unit)),
      c(-21.8883406298 + log(1e10 * unit), 0.205224424129),
      c(0.310134554316, 0.0374120978313)
    )
  }
})

test_that("the units and origin of a column do not matter", {
  slopes <- c(0.193564869434, 0.0326673988517)
  errors <- c(0.0438749102982, 0.0576694183474)
  for (unit in c(1e-100, 1e-8, 1e100)) {
    expect_estimates(
      qglm(
        y ~ x + z,
        quasipoisson,
        along_x(rising_counts, z = digits_of_pi * unit)
      ),
      c(1.05846442795, slopes / c(1, unit)),
      c(0.354659085954, errors / c(1, unit))
    )
  }
  data <- along_x(rising_counts, z = digits_of_pi, t = 1.7e9 + 60 * (0:11))
  expect_estimates(
    qglm(y ~ t + z, quasipoisson, data),
    c(-5484336.90882, slopes / c(60, 1)),
    c(1243122.65824, errors / c(60, 1))
  )
})

test_that("the later of two aliased columns is dropped", {
  data <- along_x(
    rising_counts,
    z = digits_of_pi / 10,
    s = 0:11 + digits_of_pi / 10
  )
  fit <- qglm(y ~ x + z + s, quasipoisson, data)
  expect_estimates(
    fit,
    c(1.05846442795, 0.193564869434, 0.326673988517, NA),
    c(0.354659085954, 0.0438749102982, 0.576694183474, NA)
  )
  expect_identical(df.residual(fit), 9L)
  expect_error(
    update(fit, singular.ok = FALSE),
    "aliased: s",
    class = "quasifit_singular"
  )
})

test_that("rows of zero weight count as absent", {
  data <- along_x(rising_counts, w = rep(c(1, 2, 0), 4))
  data$y[3] <- -1
  data$x[6] <- 1e300
  fit <- qglm(y ~ x, quasipoisson, data, weights = w)
  expect_estimates(
    fit,
    c(1.34854489259, 0.167154733507),
    c(0.41974637566, 0.0551885852106)
  )
  expect_identical(c(df.residual(fit), nobs(fit)), c(6L, 8L))
  expect_close(fitted(fit)[12], exp(sum(coef(fit) * c(1, 11))))

  skip_if_not_installed("sandwich")
  fit <- qglm(y ~ x, quasipoisson, along_x(rising_counts), weights = data$w)
  expect_close(
    sqrt(diag(sandwich::vcovHC(fit, "HC0"))),
    c(0.276251565195, 0.0425699047776)
  )
})

test_that("the null deviance allows for the offset", {
  fit <- qglm(
    y ~ x,
    quasipoisson,
    along_x(rising_counts),
    offset = log(digits_of_pi)
  )
  expect_estimates(
    fit,
    c(0.132036817422, 0.127522999787),
    c(0.633924563728, 0.0764991879468)
  )
  expect_close(fit$null.deviance, 75.0167086263)
})

test_that("na.exclude keeps the rows' places", {
  data <- along_x(rising_counts, w = 1, o = log(digits_of_pi))
  data$y[2] <- data$w[5] <- data$o[9] <- NA
  fit <- qglm(
    y ~ x,
    quasipoisson,
    data,
    weights = w,
    offset = o,
    na.action = na.exclude
  )
  expect_estimates(
    fit,
    c(0.16122682477, 0.130543725324),
    c(0.732935213737, 0.0848891263461)
  )
  expect_close(
    fitted(fit)[c(1:3, 5, 9, 12)],
    c(3.52485434005, NA, 6.10195149079, NA, NA, 39.5137749893)
  )
})

test_that("predictions use the fit's own polynomial basis", {
  fit <- qglm(y ~ poly(x, 2), quasipoisson, along_x(rising_counts))
  expect_close(
    predict(fit, data.frame(x = c(1.5, 4, 13)), type = "response"),
    c(4.18796073149, 7.1170364438, 43.6312897125)
  )
})

test_that("zeros are fine under a power variance, native or not", {
  edited <- quasi("log", "mu")
  edited$variance <- function(mu) mu^1.5
  data <- along_x(c(0, 0, 1.3, 0, 2.2, 0.4, 0, 6.1, 3.5, 9.8))
  for (family in list(
    quasi_power(1.5),
    edited,
    quasi_family(edited$variance)
  )) {
    fit <- qglm(y ~ x, family, data)
    expect_estimates(
      fit,
      c(-1.90739154537, 0.44980214656),
      c(0.862991304336, 0.1284765666)
    )
    expect_close(deviance(fit), 17.8110804991)
  }
})

test_that("differences of infinite deviances are exact", {
  data <- data.frame(
    g = gl(2, 6),
    y = c(0, 0.3, 0.1, 0, 0.5, 0.3, 1.1, 0, 2.4, 0.7, 1.9, 1.1)
  )
  for (family in list(
    quasi("log", "mu^2"),
    quasi_family(function(mu) mu * mu)
  )) {
    fit <- qglm(y ~ g, family, data)
    expect_estimates(fit, log(c(0.2, 6)), c(0.354207513984, 0.500925070171))
    expect_close(fit$null.deviance - deviance(fit), 8.56519761315)
    expect_output(print(fit), "infinite deviance")
  }
})

test_that("an edited variance is used, whatever the family's name says", {
  edited <- quasi("logit", "mu(1-mu)")
  edited$variance <- function(mu) (mu * (1 - mu))^2
  y <- c(0.01, 0.04, 0.02, 0.15, 0.08, 0.42, 0.31, 0.77, 0.58, 0.93)
  for (family in list(edited, quasi_wedderburn())) {
    expect_estimates(
      qglm(y ~ x, family, along_x(y)),
      c(-4.32770646144, 0.686831529419),
      c(0.420028737379, 0.0786785911772)
    )
    expect_estimates(
      qglm(y ~ x, family, along_x(replace(y, 2, 0))),
      c(-4.94530406274, 0.778380178876),
      c(0.516930087618, 0.0968298771285)
    )
  }
})

test_that("the leaf blotch analysis is Wedderburn's", {
  fit <- qglm(proportion ~ site + variety, quasi_wedderburn(), leaf_blotch)
  expect_close(
    coef(fit)[c("(Intercept)", "siteI", "varietyX")],
    c(-7.9223778341, 7.0676321587, 3.8872667599)
  )
  expect_close(dispersion(fit), 0.988546419)
})

test_that("an iteration that stalls before its first step ends cleanly", {
  # A steep start makes the basis change, and the point is then read again.
  for (valid_calls in 1:4) {
    calls <- 0
    family <- quasipoisson()
    family$validmu <- function(mu) (calls <<- calls + 1) <= valid_calls
    expect_error(
      qglm(y ~ x, family, along_x(rising_counts), start = c(0, 8)),
      class = "quasifit_error"
    )
  }
})
