#' A GEE fit as tidy data frames
#'
#' @param x A [qgee()] fit.
#' @param conf.int,exponentiate,se_fit Logical: whether to add intervals, to
#'   exponentiate estimates and intervals, and to add standard errors.
#' @param conf.level Number: the confidence level.
#' @param vcov String: another type of covariance, or `NULL`.
#' @param data,newdata Data frames: the rows of the fit, or new rows.
#' @param type.predict,type.residuals Strings: the `type` for [predict.qgee()]
#'   and for [residuals.qgee()].
#' @param ... Not used.
#' @return A data frame: `tidy()` has a row for each coefficient, `glance()` one
#'   row, and `augment()` a row for each row of data.
#' @examples
#' fit <- qgee(outcome ~ treat, binomial, respiratory_trial, id = id)
#' tidy(fit, conf.int = TRUE, exponentiate = TRUE)
#' glance(fit)
#' head(augment(fit))
#' @export
tidy.qgee <- function(
  x,
  conf.int = FALSE,
  conf.level = 0.95,
  exponentiate = FALSE,
  vcov = NULL,
  ...
) {
  x <- with_covariance(x, vcov, "vcov")
  table <- data.frame(names(x$coefficients), gee_table(x), row.names = NULL)
  names(table) <- c(
    "term",
    "estimate",
    "std.error",
    "df",
    "statistic",
    "p.value"
  )
  if (check_flag(conf.int, "conf.int")) {
    table[c("conf.low", "conf.high")] <- unname(confint(x, level = conf.level))
  }
  if (check_flag(exponentiate, "exponentiate")) {
    scaled <- intersect(c("estimate", "conf.low", "conf.high"), names(table))
    table[scaled] <- exp(table[scaled])
  }
  table
}

#' @rdname tidy.qgee
#' @export
glance.qgee <- function(x, ...) {
  data.frame(
    nobs = nobs(x),
    n.clusters = x$layout$count,
    max.cluster.size = x$layout$largest,
    dispersion = x$dispersion,
    method = x$method,
    association = x$association,
    corstr = x$corstr,
    vcov = x$spec$vcov
  )
}

#' @rdname tidy.qgee
#' @export
augment.qgee <- function(
  x,
  data = model.frame(x),
  newdata = NULL,
  type.predict = c("link", "response"),
  type.residuals = c("pearson", "response", "working"),
  se_fit = FALSE,
  ...
) {
  table <- as.data.frame(newdata %||% data)
  if (is.null(newdata)) {
    omitted <- x$na.action
    if (
      nrow(table) != length(x$y) && nrow(table) != length(x$y) + length(omitted)
    ) {
      abort("bad_data", "`data` does not have the rows of the fit.")
    }
    x$na.action <- if (nrow(table) > length(x$y)) {
      structure(omitted, class = "exclude")
    }
  }
  predicted <- predict(x, newdata, type.predict, se.fit = TRUE)
  table$.fitted <- unname(predicted$fit)
  if (check_flag(se_fit, "se_fit")) {
    table$.se.fit <- unname(predicted$se.fit)
  }
  if (is.null(newdata)) {
    table$.resid <- unname(residuals(x, type.residuals))
  }
  attr(table, "terms") <- NULL
  table
}
