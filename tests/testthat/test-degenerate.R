few_rows <- data.frame(
  x = c(0.2, 1.5, 0.7, 2.1, 1.1, 0.4, 1.9, 2.6, 0.9, 1.3, 2.3, 0.1),
  y = digits_of_pi,
  id = rep(1:4, each = 3)
)

valid_calls <- function() {
  fit <- qglm(y ~ x, quasipoisson, few_rows)
  gee <- qgee(y ~ x, poisson, few_rows, id = id, corstr = "exchangeable")
  model <- list(formula = y ~ x, family = quasipoisson(), data = few_rows)
  p <- c(1e-4, 0.02, 0.3, 0.9)
  list(
    augment = list(x = fit),
    check_variance = list(fit = fit, bins = 2),
    collinearity_test = list(null = fit, candidates = outer(1:12, 1:3, "^")),
    compare_variance = list(fit = fit, bins = 2),
    data_parts = list(parts = list(few_rows), read = identity),
    dispersion = list(fit = fit),
    dlandau = list(x = 1),
    extended_ql = list(fit = fit),
    glance = list(x = fit),
    hmp = list(p = p),
    hmp_bayes_factor = list(p = p),
    hmp_critical = list(L = 10),
    hmp_search = list(p = p),
    hmp_test = list(p = p),
    hmp_windows = list(p = p, position = 1:4, width = 2),
    plandau = list(q = 1),
    qaic = list(fit = fit),
    qgee = c(model, list(id = few_rows$id, corstr = "exchangeable")),
    qglm = model,
    qglm_fit = list(x = cbind(1, few_rows$x), y = few_rows$y),
    qic = list(fit = gee),
    qlandau = list(p = 0.5),
    quasi_family = list(variance = identity),
    quasi_negbin = list(),
    quasi_power = list(),
    quasi_wedderburn = list(),
    quasi_williams = list(),
    rlandau = list(n = 2),
    tidy = list(x = fit),
    variance_parameter = list(fit = update(fit, family = quasi_negbin(2))),
    working_association = list(fit = gee)
  )
}

test_that("no argument of any function gives an unclassed error", {
  withr::local_seed(1)
  calls <- valid_calls()
  expect_setequal(names(calls), getNamespaceExports("quasifit"))
  log <- new.env()
  # The first argument of these generics is another package's to check.
  for (name in setdiff(names(calls), c("augment", "glance", "tidy"))) {
    expect_error(do.call(name, calls[[name]]), NA)
    try_odd_arguments(get(name), name, calls[[name]], log)
  }
  expect_no_faults(log)
})

test_that("no argument of any method gives an unclassed error", {
  withr::local_pdf(NULL)
  calls <- valid_calls()
  generics <- c(
    "add1", "anova", "augment", "confint", "drop1", "glance", "predict",
    "residuals", "summary", "tidy", "vcov", "weights"
  )
  results <- list(
    qglm = calls$dispersion$fit,
    qgee = calls$qic$fit,
    hmp_test = do.call(hmp_test, calls$hmp_test),
    collinearity_test = do.call(collinearity_test, calls$collinearity_test)
  )
  log <- new.env()
  for (class in names(results)) {
    for (name in intersect(paste0(generics, ".", class), ls(topenv()))) {
      method <- get(name)
      bound <- function(...) method(results[[class]], ...)
      others <- setdiff(names(formals(method))[-1], "...")
      for (argument in others) {
        try_odd_arguments(bound, name, setNames(list(NULL), argument), log)
      }
    }
  }
  expect_no_faults(log)
})

use_fit <- function(fit, rows, label, log) {
  uses <- list(
    summary = summary,
    anova = anova,
    drop1 = drop1,
    confint = confint,
    residuals = residuals,
    predict = function(fit) predict(fit, rows, se.fit = TRUE),
    tidy = tidy,
    glance = glance,
    augment = augment,
    plot = plot
  )
  if (inherits(fit, "qglm")) {
    uses <- c(
      uses,
      robust = function(fit) vcov(fit, type = "HC3"),
      cooks = cooks.distance,
      check = check_variance,
      compare = compare_variance,
      extended = extended_ql,
      qaic = qaic,
      scan = function(fit) collinearity_test(fit, rows[2:3])
    )
  } else {
    uses <- c(uses, qic = qic, association = working_association)
  }
  for (use in names(uses)) {
    attempt(capture.output(print(uses[[use]](fit))), paste(label, use), log)
  }
}

# At a solution, a scoring step in plain R moves no linear predictor.
expect_solved <- function(fit, label) {
  used <- fit$weights > 0
  if (fit$boundary || !any(used)) {
    return()
  }
  x <- model.matrix(fit)[used, , drop = FALSE]
  x <- sweep(x, 2, pmax(apply(abs(x), 2, max), 1e-305), "/")
  mu <- fitted(fit)[used]
  eta <- fit$linear.predictors[used]
  slope <- fit$family$mu.eta(eta)
  weights <- fit$prior.weights[used] * slope^2 / fit$family$variance(mu)
  root <- sqrt(weights / max(weights))
  step <- qr.fitted(qr(root * x), root * (fit$y[used] - mu) / slope)
  expect_lt(max(abs(step)), 1e-6 * max(1, abs(eta)), label = label)
}

test_that("degenerate data give a solution or a classed error", {
  withr::local_pdf(NULL)
  log <- new.env()
  fitted <- 0
  for (seed in 1:80) {
    withr::local_seed(seed)
    rows <- degenerate_rows()
    untouched <- unserialize(serialize(rows, NULL))
    model <- degenerate_formula()
    family <- sample(list(gaussian(), binomial(), quasipoisson()), 1)[[1]]
    label <- paste("seed", seed)
    fit <- attempt(qglm(model, family, rows, weights = w), label, log)
    if (!is.null(fit)) {
      fitted <- fitted + 1
      expect_solved(fit, label)
      use_fit(fit, rows, paste(label, "qglm"), log)
    }
    corstr <- sample(c("independence", "exchangeable", "ar1"), 1)
    method <- if (family$family == "binomial") "pgee" else "gee"
    fit <- attempt(
      qgee(model, family, rows, w, id = id, corstr = corstr, method = method),
      label,
      log
    )
    if (!is.null(fit)) {
      use_fit(fit, rows, paste(label, "qgee"), log)
    }
    expect_identical(rows, untouched)
  }
  expect_gt(fitted, 25)
  expect_no_faults(log)
})

test_that("degenerate p-values give their harmonic mean or a classed error", {
  withr::local_seed(1)
  withr::local_pdf(NULL)
  log <- new.env()
  for (run in 1:100) {
    p <- sample(c(0, 1e-300, 1e-5, 0.5, 1, 1, NA), sample(0:3, 1), TRUE)
    label <- deparse1(p)
    combined <- attempt(hmp(p), label, log)
    if (length(p) > 0 && !anyNA(p)) {
      expect_close(combined, 1 / mean(1 / p), 1e-12)
    }
    for (f in c(hmp_test, hmp_search, hmp_bayes_factor)) {
      attempt(capture.output(print(f(p, na.rm = TRUE))), label, log)
    }
    attempt(plot(hmp_windows(p, seq_along(p), 2, na.rm = TRUE)), label, log)
  }
  expect_no_faults(log)
})

test_that("tibbles, data.tables and local variables give the same answers", {
  skip_if_not_installed("tibble")
  skip_if_not_installed("data.table")
  analyse <- function(rows) {
    exposure <- rep(1:2, 6)
    fit <- qglm(y ~ x, quasipoisson, rows, offset = log(exposure))
    gee <- qgee(y ~ x + exposure, poisson, rows, id = id, corstr = "ar1")
    scan <- collinearity_test(fit, ~ I(x^2) + id, rows)
    list(
      drop1(fit),
      confint(fit),
      predict(fit, rows),
      coef(summary(gee)),
      drop1(gee),
      as.data.frame(scan),
      collinearity_test(fit, rows[, 3, drop = FALSE])$p.value
    )
  }
  expected <- analyse(few_rows)
  expect_identical(analyse(tibble::as_tibble(few_rows)), expected)
  expect_identical(analyse(data.table::as.data.table(few_rows)), expected)
})
