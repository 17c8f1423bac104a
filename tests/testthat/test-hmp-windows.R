test_that("windows match their definition, in any input order", {
  withr::local_seed(1)
  p <- replace(runif(900)^3, c(5, 77), NA)
  w <- rexp(900)
  at <- replace(sample(c(1:300, 5000:5100), 900, TRUE), 5, NA)
  on <- sample(c("chr10", "chr2", "chrX"), 900, TRUE)
  scan <- function(i) {
    tidy(hmp_windows(
      p[i],
      at[i],
      c(7, 60, 1e4),
      c(10, 13, 500),
      on[i],
      weights = w[i],
      na.rm = TRUE
    ))
  }
  found <- scan(1:900)
  kept <- !is.na(p)
  sets <- Map(
    function(a, b, k) which((at >= a & at < b & on == k)[kept]),
    found$start,
    found$end,
    found$chromosome
  )
  expect_identical(found$n, lengths(sets))
  expect_ratio_one(
    found$p.value,
    sapply(sets, plain_hmp_p, p = p[kept], weights = w[kept])
  )
  expect_setequal(unlist(sets[found$width == 60]), 1:898)
  expect_identical(unique(found$chromosome), c("chr2", "chr10", "chrX"))
  expect_equal(scan(order(on, at)), found)
})

test_that("windows tile a chromosome once", {
  p <- rep(0.5, 100)
  expect_identical(tidy(hmp_windows(p, 1:100, 10, 10))$n, rep(10L, 10))
  expect_equal(tidy(hmp_windows(p, 1:100, 50, 50, origin = 0))$n, c(49, 50, 1))
  expect_identical(sum(tidy(hmp_windows(p, 1:100 / 10, 0.1, 0.1))$n), 100L)
  expect_identical(
    tidy(hmp_windows(p[1:2], c(0, 1e12), 1, 1))$start,
    c(0, 1e12)
  )
  own <- hmp_windows(
    p / 1:100,
    1:100,
    10,
    adjust = FALSE,
    calibration = "exact"
  )
  expect_equal(
    tidy(own)$p.value[1],
    hmp_test(0.5 / 1:10, calibration = "exact")$p.value
  )
})

test_that("one tiny p-value disturbs no other window", {
  withr::local_seed(2)
  p <- runif(1000)
  before <- tidy(hmp_windows(p, 1:1000, 100, 7))
  clear <- before$start > 300 | before$end <= 300
  for (tiny in c(1e-200, 1e-300, 0)) {
    after <- tidy(hmp_windows(replace(p, 300, tiny), 1:1000, 100, 7))
    expect_ratio_one(after$hmp[clear], before$hmp[clear], 1e-13)
    expect_equal(after$log.p.value[!clear], rep(log(1000 * tiny), sum(!clear)))
  }
})

test_that("impossible layouts are refused", {
  p <- c(0.1, 0.2, 0.3)
  for (at in list(c(1, NA, 3), c(1L, NA, 3L), c(1, 2, Inf))) {
    expect_error(hmp_windows(p, at, 2), "`position` must be finite")
  }
  expect_error(hmp_windows(p, 1:3, 2, 1, c(1, NA, 1)), "`chromosome`")
  expect_error(hmp_windows(p, 1:3, 0), class = "quasifit_bad_argument")
  expect_error(hmp_windows(p, 1:3, 1, 1e-9), class = "quasifit_too_large")
})

test_that("chromosomes come in their usual order", {
  usual <- c("2", "10", "X", "Y", "MT")
  for (labels in list(usual, paste0("chr", sub("T", "", usual)))) {
    scan <- hmp_windows(1:5 / 10, 1:5, 10, chromosome = rev(labels))
    expect_identical(tidy(scan)$chromosome, labels)
  }
})
