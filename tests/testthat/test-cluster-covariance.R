clustered_rows <- function(sizes) {
  id <- rep(seq_along(sizes), sizes)
  n <- length(id)
  data <- data.frame(id, x = rnorm(n, 50), f = gl(3, 1, n), z = rnorm(n))
  data$y <- rnorm(length(sizes))[id] + rnorm(n)
  data$count <- rpois(n, exp(data$y / 2))
  data[sample(n), ]
}

clustered_fit <- function(fit, id, type) {
  each <- coordinate_contrasts(fit$core$basis)
  result <- with_clusters(fit, id, function(source) {
    robust_covariance(fit, source, type, each)
  })
  c(
    result,
    list(
      each = each,
      vcov = coefficient_covariance(fit, result$matrix)
    )
  )
}

test_that("covariances, df and joint tests equal clubSandwich's", {
  skip_if_not_installed("clubSandwich")
  set.seed(1)
  for (sizes in list(c(1, 2, 3, 5, 8, 13, 40, 4, 4, 6), rep(2:4, 50))) {
    data <- clustered_rows(sizes)
    fit <- qglm(y ~ x + f + z, data = data)
    peer <- lm(y ~ x + f + z, data)
    for (type in c("CR0", "CR2", "CR3")) {
      ours <- clustered_fit(fit, as.character(data$id), type)
      theirs <- clubSandwich::vcovCR(peer, data$id, type)
      expect_equal(ours$vcov, as.matrix(theirs), tolerance = 1e-9)
      expect_equal(ours$df, clubSandwich::coef_test(peer, theirs)$df)
      test <- clubSandwich::Wald_test(
        peer,
        clubSandwich::constrain_zero(2:4),
        theirs
      )
      expect_equal(
        cluster_wald_test(ours$sandwich, ours$matrix, ours$each[, 2:4]),
        c(3, test$df_denom, test$Fstat, test$p_val),
        ignore_attr = TRUE
      )
    }
  }
})

test_that("clusters of one row give sandwich's HC0, HC2 and HC3", {
  skip_if_not_installed("sandwich")
  set.seed(3)
  data <- clustered_rows(rep(5, 12))
  data$w <- runif(60, 1, 3)
  fit <- qglm(count ~ z + f, quasipoisson, data, w)
  peer <- glm(count ~ z + f, quasipoisson, data, w, start = coef(fit))
  for (digit in c(0, 2, 3)) {
    expect_equal(
      clustered_fit(fit, 1:60, paste0("CR", digit))$vcov,
      sandwich::vcovHC(peer, paste0("HC", digit))
    )
  }
})

test_that("a cluster variable that cannot be used is refused", {
  fit <- qglm(breaks ~ wool, quasipoisson, warpbreaks)
  refused <- function(id, class) {
    expect_error(clustered_fit(fit, id, "CR2"), class = class)
  }
  refused(1:3, "quasifit_bad_argument")
  refused(c(NA, 2:54), "quasifit_bad_data")
  refused(rep("a", 54), "quasifit_one_cluster")
})
