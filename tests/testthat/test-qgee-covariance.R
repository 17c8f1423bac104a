whitened_lm <- function(fit, data) {
  clusters <- plain_clusters(fit, data)
  rows <- do.call(rbind, clusters)
  x <- rows[, -ncol(rows)]
  y <- drop(x %*% coef(fit)) + rows[, ncol(rows)]
  list(
    fit = lm(y ~ 0 + x),
    id = rep(seq_along(clusters), vapply(clusters, nrow, 0L))
  )
}

test_that("CR2, CR3 and their tests are clubSandwich's on the whitened rows", {
  skip_if_not_installed("clubSandwich")
  data <- panel(1, clusters = 14, keep = 0.8)
  fits <- list(
    qgee(
      normal ~ g + factor(time),
      data = data,
      weights = w,
      id = id,
      waves = time,
      corstr = "ar1"
    ),
    qgee(
      y ~ g + factor(time),
      binomial,
      data,
      id = id,
      waves = time,
      corstr = "exch",
      association = "odds_ratio"
    )
  )
  for (fit in fits) {
    peer <- whitened_lm(fit, data)
    for (type in c("CR2", "CR3")) {
      covariance <- clubSandwich::vcovCR(peer$fit, peer$id, type)
      table <- clubSandwich::coef_test(peer$fit, covariance)
      expect_equal(
        coef(summary(fit, vcov = type))[, c(2, 3, 5)],
        cbind(table$SE, table$df, table$p_Satt),
        ignore_attr = TRUE
      )
      test <- clubSandwich::Wald_test(
        peer$fit,
        clubSandwich::constrain_zero(3:6),
        covariance
      )
      expect_equal(
        unlist(drop1(fit, vcov = type)[2, ]),
        c(4, test$df_denom, test$Fstat, test$p_val),
        ignore_attr = TRUE
      )
    }
  }
})

test_that("CR2P adds the scores of half a success and half a failure", {
  data <- panel(2, clusters = 10, keep = 0.8)
  for (link in c("logit", "cauchit")) {
    fit <- binary_gee(
      data,
      link,
      weights = data$w,
      corstr = "exch",
      method = "pgee"
    )
    inverse <- vcov(fit, "model")
    slopes <- fit$family$mu.eta(predict(fit)) * model.matrix(fit)
    meat <- Reduce(
      `+`,
      lapply(split(seq_len(nrow(data)), data$id), function(i) {
        mu <- fitted(fit)[i]
        d <- slopes[i, , drop = FALSE]
        a <- solve(plain_covariance(fit, mu, data$w[i], data$time[i]), d)
        leverage <- pmax(rowSums(a %*% inverse * d), 0)
        crossprod(a * sqrt(leverage * (mu^2 + (1 - mu)^2) / 2) / data$w[i])
      })
    )
    added <- inverse %*% meat %*% inverse
    if (link == "cauchit") {
      gradient <- -plain_equations(fit, data)$score / 0.5
      s <- drop(gradient %*% inverse %*% gradient)
      added <- added + 9 * s / (1 + s) * tcrossprod(inverse %*% gradient)
    }
    expect_equal(vcov(fit), vcov(fit, "CR2") + added)
  }
})

test_that("cauchit intervals reach a coefficient that a rare failure allows", {
  data <- data.frame(id = rep(1:20, each = 4), g = rep(0:1, each = 40))
  data$y <- c(rep(c(0, 1, 0, 0, 1), 8), rep(c(0, rep(1, 19)), 2))
  for (delta in c(0.1, 0.5)) {
    fit <- qgee(
      y ~ g,
      binomial("cauchit"),
      data,
      id = id,
      corstr = "exch",
      method = "pgee",
      delta = delta
    )
    # Two failures in 40 are common when the chance of one is 2%.
    expect_gt(confint(fit)["g", 2], qcauchy(0.98) - qcauchy(0.4))
  }
})

test_that("the covariance chosen at the fit reaches every method", {
  data <- panel(3)
  default <- qgee(count ~ g + x, poisson, data, id = id, corstr = "exch")
  fit <- update(default, vcov = "CR0")
  expect_equal(vcov(default), vcov(fit, "CR2"))
  expect_equal(confint(fit), confint.default(fit))
  expect_equal(confint(fit, "x"), confint(default, 3, vcov = "CR0"))
  expect_equal(drop1(fit)$`Pr(>F)`, tidy(fit)$p.value[-1])
  at_zero <- predict(fit, data.frame(g = 0, x = 0), se.fit = TRUE)
  expect_equal(at_zero$se.fit[[1]], sqrt(vcov(fit)[1, 1]))
})

test_that("the default is CR3 when large clusters are favoured", {
  set.seed(4)
  data <- data.frame(id = rep(1:10, rep(c(2, 20), 5)), y = rnorm(110))
  data$y <- data$y - 0.6 * ave(data$y, data$id)
  fit <- suppressWarnings(qgee(y ~ 1, data = data, id = id, corstr = "exch"))
  expect_equal(vcov(fit), vcov(suppressWarnings(update(fit, vcov = "CR3"))))
  expect_output(print(summary(fit)), "The covariance is CR3, because")
  expect_equal(summary(suppressWarnings(update(fit, vcov = "CR2")))$vcov, "CR2")
})
