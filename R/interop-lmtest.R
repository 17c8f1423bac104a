# lmtest would test a glm() fit against the normal law.

#' @exportS3Method lmtest::coeftest qglm
coeftest.qglm <- function(x, vcov. = NULL, df = NULL, ...) {
  df <- df %||% coefficient_df(x, vcov.)
  table <- lmtest::coeftest.default(x, vcov. = vcov., df = df, ...)
  if (length(df) > 1L) {
    class(table) <- c("qglm_coeftest", class(table))
  }
  table
}

# A covariance that the user gives says nothing of its degrees of freedom.
coefficient_df <- function(fit, given) {
  if (is.null(given)) fit_covariance(fit)$df else dispersion_df(fit)
}

# lmtest's intervals take only one number of degrees of freedom.
#' @export
confint.qglm_coeftest <- function(object, parm = NULL, level = 0.95, ...) {
  ends <- wald_interval(object[, 1L], object[, 2L], attr(object, "df"), level)
  ends[parm %||% TRUE, , drop = FALSE]
}

#' @exportS3Method lmtest::coefci qglm
coefci.qglm <- function(
  x,
  parm = NULL,
  level = 0.95,
  vcov. = NULL,
  df = NULL,
  ...
) {
  confint.qglm_coeftest(coeftest.qglm(x, vcov., df, ...), parm, level)
}

#' @exportS3Method lmtest::waldtest qglm
waldtest.qglm <- function(object, ..., vcov = NULL, test = NULL, name = NULL) {
  test <- wald_test_name(object, test, vcov)
  fits <- list()
  # The only way to see the models that it makes from formulas.
  note_fit <- function(fit) {
    fits[[length(fits) + 1L]] <<- fit
    (name %||% model_label)(fit)
  }
  table <- lmtest::waldtest.default(
    object,
    ...,
    vcov = vcov %||% function(fit) vcov.qglm(fit, complete = FALSE),
    test = test,
    name = note_fit
  )
  if (test == "F" && has_own_clusters(object, vcov)) {
    tests <- anova_between(fits, "Wald", NULL)
    table[c("F", "Den Df", "Pr(>F)")] <- tests[c("F", "Den Df", "Pr(>F)")]
    table <- p_value_last(table)
  }
  table
}
