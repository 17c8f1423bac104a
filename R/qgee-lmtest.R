# lmtest would test against the normal law, which few clusters do not support.

# A covariance that the user gives says nothing of its degrees of freedom.
#' @exportS3Method lmtest::coeftest qgee
coeftest.qgee <- function(x, vcov. = NULL, df = NULL, ...) {
  own <- is.null(vcov.) && uses_satterthwaite(x$spec$vcov)
  df <- df %||% if (own) replace(x$inference$df, x$aliased, 1) else Inf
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
