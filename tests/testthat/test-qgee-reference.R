test_that("every method, structure and delta has its value in the trial", {
  table <- read.csv(test_path("fixtures", "gee-trial.csv"))
  cells <- split(table, table[c("method", "corstr", "delta")])
  expect_length(cells, 18)
  for (cell in cells) {
    fit <- qgee(
      trial_formula,
      binomial("probit"),
      centre_two(),
      id = id,
      waves = visit,
      corstr = cell$corstr[1],
      method = cell$method[1],
      delta = cell$delta[1]
    )
    expect_equal(
      coef(fit),
      setNames(cell$estimate, cell$term),
      tolerance = 1e-8
    )
    for (type in c("CR0", "MBN", "model")) {
      expect_equal(
        unname(sqrt(diag(vcov(fit, type)))),
        cell[[paste0("se_", type)]],
        tolerance = 1e-8
      )
    }
  }
})

test_that("simulated designs that defeat plain scoring reach their roots", {
  rows <- read.csv(test_path("fixtures", "gee-hard-cases.csv"))
  fit <- function(case, link, corstr = "exchangeable") {
    qgee(
      y ~ g + x + time,
      binomial(link),
      rows[rows$case == case, ],
      id = id,
      waves = time,
      corstr = corstr,
      method = "pgee"
    )
  }
  expect_root <- function(fit, ...) {
    expect_equal(unname(coef(fit)), c(...), tolerance = 1e-8)
  }
  expect_root(
    fit("singletons", "logit"),
    c(-2.68559211899, 4.43477155253, 0.0340832895141, 0.0680064912047)
  )
  expect_root(
    fit("diverges", "cauchit"),
    c(-0.28642676043, 0.960956899876, -0.0808095912007, -0.489800653983)
  )
  expect_root(
    fit("far-tail", "cloglog"),
    c(-5.09881063926, 8.81288612081, 7.92257957115, 0.200947841003)
  )
  shrunk <- fit("not-definite", "logit", "unstructured")
  expect_lt(working_association(shrunk)$shrinkage, 1)
  expect_true(all(is.finite(confint(shrunk))))
})
