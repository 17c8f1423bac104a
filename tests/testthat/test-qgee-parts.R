# Parts with different ids, waves and row orders.
panel_parts <- function() {
  data <- panel(1, clusters = 60, keep = 0.85)
  data <- data[sample(nrow(data)), ]
  data <- data[data$id > 15 | data$time > 1, ]
  data$x[4] <- NA
  data$f <- letters[data$id %/% 25 + 1]
  split(data, (data$id - 1) %/% 15)
}

expect_same_from_parts <- function(fit, other) {
  same <- function(f) expect_equal(f(other), f(fit), tolerance = 1e-10)
  same(function(x) summary(x)[-1])
  same(function(x) vcov(x, "MBN"))
  same(anova)
  same(function(x) qic(x))
  new <- data.frame(f = "b", x = 1:2)
  same(function(x) predict(x, new, interval = "confidence"))
}

test_that("fits from parts equal those in memory", {
  pieces <- panel_parts()
  data <- do.call(rbind, pieces)
  parts <- data_parts(pieces, identity)
  base <- qgee(y ~ f + x, binomial, data, w, id = id, waves = time)
  fits <- list(
    update(base, corstr = "ar1"),
    update(base, corstr = "toeplitz", id = paste("patient", id)),
    update(base, corstr = "unstructured", method = "pgee"),
    update(base, corstr = "exchangeable", method = "opgee", waves = NULL)
  )
  for (fit in fits) {
    other <- update(fit, data = parts)
    expect_same_from_parts(fit, other)
  }
  expect_equal(
    anova(update(other, . ~ x), other),
    anova(update(fit, . ~ x), fit),
    tolerance = 1e-10
  )
  expect_error(residuals(other), class = "quasifit_needs_rows")
  expect_error(predict(other), class = "quasifit_needs_rows")
})

test_that("factor waves keep their order when a part lacks a level", {
  pieces <- lapply(panel_parts(), transform, time = factor(time))
  fit <- qgee(
    count ~ x,
    poisson,
    do.call(rbind, rev(pieces)),
    id = id,
    waves = time,
    corstr = "ar1"
  )
  expect_same_gee(update(fit, data = data_parts(pieces, identity)), fit, 1e-10)
})

test_that("parts can stay on workers", {
  skip_on_cran()
  workers <- parallel::makeCluster(
    2,
    master = "localhost",
    socketOptions = "no-delay"
  )
  on.exit(parallel::stopCluster(workers))
  pieces <- panel_parts()
  fit <- qgee(
    y ~ f + x,
    binomial,
    do.call(rbind, pieces),
    id = id,
    corstr = "exchangeable",
    method = "pgee"
  )
  parts <- data_parts(pieces, identity, workers)
  expect_same_from_parts(fit, update(fit, data = parts))
})

test_that("a cluster that spans parts is refused by name", {
  pieces <- panel_parts()
  pieces[[3]]$id[1] <- 2
  expect_error(
    qgee(y ~ x, binomial, data_parts(unname(pieces), identity), id = id),
    "Cluster 2 has rows in parts 1, 3",
    class = "quasifit_bad_part"
  )
})
