test_that("ordinary fits equal geeglm's", {
  skip_if_not_installed("geepack")
  data <- panel()
  data$exposure <- data$x^2 / 10
  models <- list(
    list(normal ~ g + x, gaussian()),
    list(y ~ g + x, binomial("probit")),
    list(count ~ g + x + offset(exposure), poisson()),
    list(size ~ g + x, Gamma("log"))
  )
  for (model in models) {
    for (corstr in c("independence", "exchangeable", "ar1", "unstructured")) {
      fit <- qgee(model[[1]], model[[2]], data, id = id, corstr = corstr)
      peer <- geepack::geeglm(
        model[[1]],
        model[[2]],
        data,
        id = id,
        corstr = corstr,
        control = geepack::geese.control(epsilon = 1e-12, maxit = 100)
      )
      same <- function(ours, theirs) {
        expect_equal(c(ours), c(theirs), tolerance = 1e-8, ignore_attr = TRUE)
      }
      same(coef(fit), coef(peer))
      same(vcov(fit, "CR0"), vcov(peer))
      same(vcov(fit, "model"), peer$geese$vbeta.naiv)
      same(working_association(fit)$parameters, peer$geese$alpha)
      same(residuals(fit), residuals(peer, "pearson"))
    }
  }
})

test_that("odds-ratio fits equal geer's, with weights and gaps", {
  skip_if_not_installed("geer")
  data <- panel(2, keep = 0.9)
  for (method in c("gee", "pgee", "opgee", "hpgee")) {
    for (corstr in c("exchangeable", "unstructured")) {
      fit <- binary_gee(
        data,
        corstr = corstr,
        association = "odds_ratio",
        method = method
      )
      peer <- geer::geewa_binary(
        y ~ g + x,
        data = data,
        id = id,
        repeated = time,
        orstr = corstr,
        method = if (method == "gee") method else paste0(method, "-jeffreys"),
        control = geer::geer_control(tolerance = 1e-12)
      )
      expect_equal(coef(fit), coef(peer), tolerance = 1e-8)
      expect_equal(vcov(fit, "CR0"), vcov(peer, "robust"), tolerance = 1e-8)
      expect_equal(
        vcov(fit, "MBN"),
        vcov(peer, "bias-corrected"),
        tolerance = 1e-8
      )
    }
  }
  fit <- binary_gee(
    data,
    weights = data$w,
    corstr = "exchangeable",
    association = "odds_ratio"
  )
  peer <- suppressWarnings(geer::geewa_binary(
    y ~ g + x,
    data = data,
    id = id,
    repeated = time,
    orstr = "exchangeable",
    weights = w,
    control = geer::geer_control(tolerance = 1e-12)
  ))
  expect_equal(coef(fit), coef(peer), tolerance = 1e-8)
})

test_that("the whole trial table equals geer's", {
  skip_if_not_installed("geer")
  data <- centre_two()
  cells <- expand.grid(
    method = c("pgee", "opgee", "hpgee"),
    corstr = c("independence", "exchangeable", "unstructured"),
    delta = c(0.1, 0.5),
    stringsAsFactors = FALSE
  )
  for (cell in split(cells, seq_len(nrow(cells)))) {
    fit <- qgee(
      trial_formula,
      binomial("probit"),
      data,
      id = id,
      waves = visit,
      corstr = cell$corstr,
      method = cell$method,
      delta = cell$delta
    )
    peer <- suppressWarnings(geer::geewa_binary(
      trial_formula,
      "probit",
      data,
      id = id,
      repeated = visit,
      orstr = cell$corstr,
      method = paste0(cell$method, "-jeffreys"),
      control = geer::geer_control(
        tolerance = 1e-12,
        jeffreys_power = cell$delta
      )
    ))
    expect_equal(coef(fit), coef(peer), tolerance = 1e-8)
    expect_equal(vcov(fit, "CR0"), vcov(peer, "robust"), tolerance = 1e-8)
    expect_equal(vcov(fit, "model"), vcov(peer, "naive"), tolerance = 1e-8)
  }
})
