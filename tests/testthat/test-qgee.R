test_that("every structure solves its equations, with weights and gaps", {
  data <- panel(3, keep = 0.7)
  data$time <- c(1, 2, 3, 5, 12)[data$time]
  pairs <- merge(
    cbind(data, k = seq_len(nrow(data))),
    cbind(data, k = seq_len(nrow(data))),
    by = "id"
  )
  pairs <- pairs[pairs$time.x < pairs$time.y, ]
  lag <- pairs$time.y - pairs$time.x
  for (corstr in c(
    "exchangeable", "ar1", "m-dependent", "toeplitz", "unstructured"
  )) {
    fit <- qgee(
      count ~ g + x,
      quasi_negbin(5),
      data,
      w,
      id = id,
      waves = time,
      corstr = corstr
    )
    equations <- plain_equations(fit, data)
    expect_lt(max(abs(equations$score)), 1e-8)
    expect_equal(
      vcov(fit, "model"),
      dispersion(fit) * solve(equations$information),
      ignore_attr = TRUE
    )
    r <- residuals(fit)
    z <- r[pairs$k.x] * r[pairs$k.y] / mean(r^2)
    expected <- switch(
      corstr,
      exchangeable = mean(z),
      ar1 = uniroot(
        function(a) sum((z - a^lag) * lag * a^(lag - 1)),
        c(0.01, 0.99),
        tol = 1e-12
      )$root,
      `m-dependent` = mean(z[lag == 1]),
      toeplitz = tapply(z, lag, mean),
      unstructured = tapply(z, 100 * pairs$time.x + pairs$time.y, mean)
    )
    expect_equal(
      working_association(fit)$parameters,
      c(expected),
      ignore_attr = TRUE
    )
  }
})

test_that("the penalised root is where finite differences put it", {
  data <- panel(4, clusters = 15, keep = 0.6)
  expect_true(any(table(data$id) == 1))
  structures <- list(
    c("odds_ratio", "exchangeable"),
    c("odds_ratio", "unstructured"),
    c("correlation", "exchangeable"),
    c("correlation", "ar1")
  )
  for (link in c("logit", "probit", "cloglog", "cauchit")) {
    for (structure in structures) {
      fit <- binary_gee(
        data,
        link,
        weights = data$w,
        association = structure[1],
        corstr = structure[2],
        method = "pgee",
        delta = 0.7
      )
      expect_equal(
        plain_equations(fit, data)$score,
        -0.7 * plain_penalty_gradient(fit, data),
        tolerance = 1e-7
      )
    }
  }
})

test_that("a fixed association is used as it is given", {
  data <- panel(5, keep = 0.8)
  for (association in c("correlation", "odds_ratio")) {
    fit <- qgee(
      y ~ x,
      binomial,
      data,
      id = id,
      waves = time,
      corstr = "unstructured",
      association = association
    )
    working <- as.matrix(working_association(fit))[5:1, 5:1]
    expect_same_gee(update(fit, corstr = "fixed", working = working), fit, 1e-7)
  }
})

test_that("families written in R give the compiled ones' fit", {
  data <- panel(6)
  fit <- qgee(count ~ g + x, quasipoisson, data, id = id, corstr = "ar1")
  own <- quasi_family(function(mu) mu + 0, "log")
  expect_same_gee(update(fit, family = own), fit)
})

test_that("under independence the fits are qglm's", {
  data <- centre_two()
  fit <- qgee(trial_formula, binomial, data, id = id, method = "pgee")
  expect_equal(
    coef(fit),
    coef(qglm(trial_formula, binomial, data, penalty = "jeffreys"))
  )
})

test_that("the respiratory trial has its reference values", {
  fit <- binary_gee(
    transform(centre_two(), time = visit),
    "probit",
    formula = trial_formula,
    corstr = "exchangeable",
    method = "pgee"
  )
  expect_equal(
    coef(summary(fit))["treatA", 1:3],
    c(2.33411553526, 0.936475854676, 3.543964063),
    tolerance = 1e-9,
    ignore_attr = TRUE
  )
  expect_equal(sqrt(vcov(fit, "CR2")[3, 3]), 0.385575249668, tolerance = 1e-9)
  expect_equal(working_association(fit)$parameters[[1]], 10.2498377)
  unordered <- update(fit, waves = NULL)
  expect_equal(working_association(unordered)$parameters[[1]], 10.0368)
  expect_equal(coef(unordered)[["treatA"]], 2.3357993217, tolerance = 1e-9)
})

test_that("small separated designs always give finite intervals", {
  links <- c("logit", "probit", "cloglog", "cauchit")
  shrunk <- 0
  for (seed in 1:120) {
    data <- panel(seed, clusters = 7, keep = 0.8)
    data$y <- as.numeric(data$normal + 3 * data$g + seed %% 3 * data$x > 0.5)
    fit <- suppressWarnings(qgee(
      y ~ g + x + time,
      binomial(links[seed %% 4 + 1]),
      data,
      id = id,
      waves = time,
      corstr = "unstructured",
      method = "pgee",
      delta = 0.1,
      zeta = 0.05,
      association = if (seed > 80) "correlation"
    ))
    expect_true(all(is.finite(confint(fit))) && max(abs(coef(fit))) < 1e3)
    if (fit$shrinkage < 1 && (shrunk <- shrunk + 1) == 1) {
      expect_output(print(summary(fit)), "shrunk by a factor of 0.")
    }
  }
  expect_gt(shrunk, 0)
})

test_that("threads change no bit, and vector widths only rounding", {
  data <- panel(7, clusters = 1000, keep = 0.9)
  fit <- function(...) {
    withr::local_options(...)
    lapply(
      list(
        binary_gee(data, corstr = "exch", method = "pgee"),
        qgee(
          count ~ g + x,
          poisson,
          data,
          id = id,
          waves = time,
          corstr = "ar1"
        ),
        qgee(
          normal ~ factor(id %% 12) + x,
          data = data,
          id = id,
          waves = time,
          corstr = "toeplitz"
        )
      ),
      function(fit) coef(summary(fit))
    )
  }
  expected <- fit(quasifit.threads = 1)
  expect_identical(fit(quasifit.threads = 2), expected)
  for (width in vector_widths()) {
    expect_equal(fit(quasifit.vector_width = width), expected, tolerance = 1e-9)
  }
})
