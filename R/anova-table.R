# The tables that anova(), drop1() and add1() print.

#' The columns of a table that report tests
#'
#' @param tests Matrix with a value of `nested_test()` in each row.
#' @param labels Character: what the table calls the statistics `F`, `LRT` and
#'   `Rao`. One that has no label is left out.
#' @noRd
test_columns <- function(tests, plan, labels) {
  if (plan$test == "none") {
    return(list())
  }
  tests <- sapply(colnames(tests), function(j) tests[, j], simplify = FALSE)
  label <- labels[if (plan$test == "Wald") "F" else plan$test]
  columns <- switch(
    plan$test,
    F = list(tests$statistic, `Pr(>F)` = tests$p.value),
    Wald = list(
      tests$statistic,
      `Den Df` = tests$df2,
      `Pr(>F)` = tests$p.value
    ),
    list(tests$statistic * tests$df, `Pr(>Chi)` = tests$p.value)
  )
  names(columns)[1L] <- label
  columns[!is.na(names(columns))]
}

no_test <- c(df = NA_real_, drop = NA, statistic = NA, df2 = NA, p.value = NA)

#' @param columns Named list of vectors.
#' @param heading Character: the lines above the table.
#' @noRd
anova_table <- function(columns, rows, heading) {
  table <- list2DF(lapply(columns, unname))
  row.names(table) <- rows
  structure(table, heading = c(heading, ""), class = c("anova", "data.frame"))
}

test_heading <- function(fit, plan) {
  c(
    paste("Family:", family_label(fit$family)),
    if (plan$test == "Wald") {
      paste0("Wald tests with the ", plan$vcov, " covariance")
    } else if (fit$delta > 0) {
      "Tests compare penalised deviances"
    }
  )
}
