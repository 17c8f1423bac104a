test_that("p-values match high-precision values", {
  both <- function(...) {
    c(hmp_test(...)$p.value, hmp_test(..., calibration = "exact")$p.value)
  }
  expect_ratio_one(both(c(.01, .5)), c(0.0214952627591968, 0.020495025089743))
  expect_ratio_one(
    both(c(.01, .2, .3, .4)),
    c(0.0429538061151671, 0.04094342139225)
  )
  expect_ratio_one(
    both(c(.01, .02, .5), c(5, 3, 2)),
    c(0.0165986928721157, 0.016068734917565)
  )
  expect_ratio_one(
    hmp_test(c(1e-5, 2e-4), L = 1000)$p.value,
    0.0106859076772215
  )
})

test_that("the exact law holds across its range", {
  exact <- function(x, L) {
    vapply(
      x,
      function(x) {
        hmp_test(rep(1 / x, L), calibration = "exact")$p.value
      },
      0
    )
  }
  x <- c(1.001, 1.1, 2, 50, 1e8, 1e19, 1e25)
  expect_ratio_one(exact(x, 2), 1 / x + log(2 * x - 1) / (2 * x^2))
  expect_ratio_one(
    exact(c(3, 20), 100),
    c(0.996007086267013, 0.0763600969326589)
  )
  expect_ratio_one(
    exact(c(5, 30), 1000),
    c(0.996900002397646, 0.0494552204858945)
  )
  expect_ratio_one(exact(4.2, 1000), 0.999991881056313, 1e-8)
  for (L in c(30, 100, 1000)) {
    expect_lt(max(diff(exact(seq(1, 5, 0.1), L))), 1e-7)
  }
  expect_error(exact(2, 1001), class = "quasifit_too_large")
})

test_that("critical values and worst-case factors match", {
  expect_ratio_one(
    hmp_critical(rep(c(.05, .01, .001), 3), rep(c(10, 1000, 1e9), each = 3)),
    c(
      0.03972092474,
      0.009356135875,
      0.0009908763084,
      0.03357866162,
      0.008969663586,
      0.0009863753259,
      0.0229377115,
      0.007980692344,
      0.0009731144244
    ),
    3e-10
  )
  expect_ratio_one(
    0.05 / hmp_critical(0.05, c(1, 2, 3, 5, 10, 100, 1e4, 1e6), "worst_case"),
    c(1, 2, 2.7456436, 3.5645018, 4.5597786, 7.4586755, 12.662823, 17.624495),
    4e-8
  )
  p <- rep(hmp_critical(0.05, 4, "exact"), 4)
  expect_equal(hmp_test(p, calibration = "exact")$p.value, 0.05)
})

test_that("the worst-case factor bounds hostile dependence, at any weights", {
  # Rearranges the smallest 5% of each p-value to raise the least sum of w / p.
  least_sum <- function(weights) {
    terms <- sapply(weights, function(w) sample(w / (0.05 * (1:2000) / 2000)))
    for (j in rep(seq_along(weights), 10)) {
      terms[order(rowSums(terms[, -j])), j] <- sort(terms[, j], TRUE)
    }
    min(rowSums(terms))
  }
  withr::local_seed(1)
  bound <- 1 / hmp_critical(0.05, 4, "worst_case")
  expect_equal(least_sum(rep(0.25, 4)), bound, tolerance = 0.01)
  for (i in 1:10) {
    expect_lt(least_sum(prop.table(rexp(4))), bound)
  }
})

test_that("harmonicmeanp agrees where it is right", {
  skip_if_not_installed("harmonicmeanp")
  withr::local_seed(1)
  p <- runif(200)^2
  w <- prop.table(rexp(200))
  expect_equal(hmp(p, w), unname(harmonicmeanp::hmp.stat(p, w)))
  expect_equal(
    hmp_test(p, w)$p.value,
    unname(harmonicmeanp::p.hmp(p, w, 200)),
    tolerance = 1e-6
  )
})

test_that("extreme p-values combine rightly", {
  expect_identical(hmp_test(0.9, L = 1000)$p.value, 1)
  expect_identical(hmp_test(0.05)$p.value, 0.05)
  expect_identical(hmp_test(c(1, 1))$p.value, 1)
  expect_identical(hmp_test(c(0, 0, 0.5))$p.value, 0)
  expect_equal(hmp(c(0, 0.5), c(0, 1)), 0.5)
  expect_equal(hmp(c(0.1, 0.5), c(1e308, 1e308)), 1 / 6)
  expect_equal(hmp_test(c(1e-309, 1))$log.p.value, log(2e-309))
  far <- hmp_test(c(-1000, -1000, -1, -1), scale = "log")
  expect_equal(far$log.p.value, -1000 + log(2), tolerance = 1e-14)
  expect_output(print(hmp_test(c(400, 0), scale = "neglog10")), "= 2e-400")
})

test_that("bad input is refused with its cause", {
  p <- c(a = 0.1, b = 0.2, c = 0.3)
  refused <- function(call, text) {
    expect_error(call, text, class = "quasifit_error")
  }
  refused(hmp_test(p, 1:2), "as long as `p`")
  refused(hmp_test(p, c(1, -1, 1)), "not negative")
  refused(hmp_test(p, rev(p)), "another order")
  refused(hmp_test(p, 1:3, L = 10), "at most 1")
  refused(hmp_test(p, L = 2), "`L`")
  refused(hmp_test(c(p, NA, NA)), "2 missing values")
  refused(hmp_test(c(rep(p, 20), -1, p)), "scale")
  refused(hmp_test(c(1.5, rep(p, 20))), "1.5")
  refused(hmp_test(rep(p, 20), scale = "log"), "scale")
  refused(hmp_test(factor(p)), "factor")
  refused(hmp_test(diag(2)), "each row")
  refused(hmp_test(numeric()), "numeric vector")
  refused(hmp_test(p, groups = list(s = c("a", "z"))), "Set `s`.*z")
  refused(hmp_test(p, groups = list(s = 4)), "Set `s`")
})

test_that("order, scale, threads and vector width change nothing", {
  withr::local_seed(1)
  p <- runif(6e5)
  w <- rexp(6e5)
  expected <- sum(w) / sum(w / p)
  for (width in vector_widths()) {
    withr::local_options(quasifit.vector_width = width)
    expect_ratio_one(
      c(
        hmp(p, w),
        hmp(rev(p), rev(w)),
        hmp(log(p), w, "log"),
        hmp(-log10(p), w, "neglog10")
      ),
      rep(expected, 4),
      1e-12
    )
  }
  expect_identical(
    withr::with_options(list(quasifit.threads = 1), hmp(p, w)),
    hmp(p, w)
  )
})

test_that("groups match their definition, and grow no less significant", {
  withr::local_seed(2)
  p <- setNames(runif(40)^3, paste("t", 1:40))
  w <- rexp(40)
  for (labels in list(sample(letters[1:5], 40, TRUE), rep(4:1, each = 10))) {
    sets <- split(1:40, labels)
    found <- tidy(hmp_test(p, w, labels))
    expect_equal(as.character(found$group), names(sets))
    expect_ratio_one(
      found$p.value,
      sapply(sets, plain_hmp_p, p = p, weights = w)
    )
    for (law in c("landau", "exact")) {
      own <- hmp_test(p, w, labels, adjust = FALSE, calibration = law)
      expect_ratio_one(
        tidy(own)$p.value,
        sapply(sets, function(set) {
          hmp_test(p[set], w[set], calibration = law)$p.value
        })
      )
    }
  }
  forms <- list(a = c(1, 2, 2), b = c("t 2", "t 1"), c = 1:40 < 3)
  expect_equal(tidy(hmp_test(p, groups = forms))$hmp, rep(hmp(p[1:2]), 3))
  for (law in names(hmp_calibrations)) {
    nested <- hmp_test(p, w, lapply(1:40, seq_len), calibration = law)
    expect_true(all(diff(tidy(nested)$p.value) <= 0))
  }
})

test_that("missing p-values drop out while the rest stay aligned", {
  found <- hmp_test(
    c(.01, NA, .2, NA),
    c(1, NA, 2, 9),
    c(1, 1, 2, 3),
    na.rm = TRUE
  )
  clean <- hmp_test(c(.01, .2), 1:2, c(1, 2))
  expect_equal(tidy(found)[1:2, ], tidy(clean))
  expect_identical(tidy(found)$p.value[3], NA_real_)
  expect_equal(glance(found), glance(clean))
})

test_that("the summary ranks tests by their share", {
  found <- summary(hmp_test(c(a = 0.04, b = 0.01)))
  expect_equal(found$leaders$share, c(0.8, 0.2))
  expect_equal(exp(found$calibrations[["bonferroni"]]), 0.02)
  expect_output(print(found), "any dependence = 0.032")
  expect_equal(summary(hmp_test(c(0, 1, 0)))$leaders$share, c(0.5, 0.5, 0))
})

test_that("Bayes factors match their formulas", {
  p <- c(0.001, 0.2, 0.9)
  mu <- c(0.5, 0.3, 0.2)
  xi <- c(0.1, 0.3, 0.6)
  found <- hmp_bayes_factor(p, weights = 10 * mu, xi = xi)
  ratio <- sum(mu / p)
  bound <- c(-1 / (exp(1) * (1 - p[1:2]) * log(1 - p[1:2])), 1)
  expect_ratio_one(
    tidy(found)$bayes_factor,
    c(
      ratio / 30,
      ratio * 0.3,
      sum(mu * dbeta(p, xi, 1)),
      ratio,
      sum(mu * bound)
    )
  )
  expect_equal(found$weights, prop.table((mu * xi)^(1 / (1 - xi))))
  far <- hmp_bayes_factor(-1000, scale = "log")
  expect_equal(far$log.bayes_factor[["bound_beta"]], 999)
  expect_output(print(far), "1.97e+434", fixed = TRUE)
})

test_that("labels that are equal but stored differently make one group", {
  accent <- c("\u00e9", iconv("\u00e9", "UTF-8", "latin1"))
  sizes <- function(groups) tidy(hmp_test(1:4 / 10, groups = groups))$n
  expect_identical(sizes(c(accent, NA, "a")), 1:2)
  expect_identical(sizes(c(0, -0, NaN, -1)), 1:2)
  expect_identical(sizes(rep(NA, 4)), integer())
})

test_that("printing honours its arguments, at any magnitude", {
  test <- hmp_test(c(0.001, 0.002, rep(0.5, 10)), groups = 1:12)
  expect_output(print(summary(test, alpha = 0.02)), "Significant at 0.02: 1")
  expect_output(print(test, rows = Inf), "\n +12 1 ")
  expect_error(print(test, alpha = 1:2 / 10), class = "quasifit_bad_argument")
  far <- summary(hmp_test(c(1e300, 1e300), scale = "neglog10"))
  expect_equal(far$leaders$share, c(0.5, 0.5))
  expect_silent(capture.output(print(far)))
})
