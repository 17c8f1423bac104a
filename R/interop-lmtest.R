# lmtest would test these fits against the normal law.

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
  models <- model_recorder(name)
  table <- lmtest::waldtest.default(
    object,
    ...,
    vcov = vcov %||% function(fit) vcov.qglm(fit, complete = FALSE),
    test = test,
    name = models$note
  )
  if (test == "F" && has_own_clusters(object, vcov)) {
    table <- with_f_tests(table, anova_between(models$fits(), "Wald", NULL))
  }
  table
}

#' @exportS3Method lmtest::waldtest qgee
waldtest.qgee <- function(object, ..., vcov = NULL, test = NULL, name = NULL) {
  test <- check_choice(
    test %||% if (is.null(vcov)) "F" else "Chisq",
    "test",
    c("F", "Chisq")
  )
  models <- model_recorder(name)
  table <- lmtest::waldtest.default(
    object,
    ...,
    vcov = vcov,
    test = test,
    name = models$note
  )
  if (test == "F" && is.null(vcov)) {
    table <- with_f_tests(table, nested_wald(models$fits()))
  }
  table
}

# Naming them is the only way to see the models that lmtest makes from formulas.
model_recorder <- function(name) {
  fits <- list()
  list(
    note = function(fit) {
      fits[[length(fits) + 1L]] <<- fit
      (name %||% model_label)(fit)
    },
    fits = function() fits
  )
}

with_f_tests <- function(table, tests) {
  table[c("F", "Den Df", "Pr(>F)")] <- tests[c("F", "Den Df", "Pr(>F)")]
  p_value_last(table)
}

#' @exportS3Method lmtest::coeftest qgee
coeftest.qgee <- function(x, vcov. = NULL, df = NULL, ...) {
  own <- is.null(vcov.) && uses_satterthwaite(x$spec$vcov)
  df <- df %||% if (own) pmax(x$inference$df, 1, na.rm = TRUE) else Inf
  coeftest.qglm(x, vcov., df, ...)
}

#' @exportS3Method lmtest::coefci qgee
coefci.qgee <- function(
  x,
  parm = NULL,
  level = 0.95,
  vcov. = NULL,
  df = NULL,
  ...
) {
  confint.qglm_coeftest(coeftest.qgee(x, vcov., df, ...), parm, level)
}
