#' Summarise a quasi-likelihood fit
#'
#' Tests use the t distribution on the residual degrees of freedom when the
#' dispersion is estimated, and the normal when it is fixed.
#'
#' @param object A [qglm()] fit.
#' @param dispersion A positive number to use as the known dispersion, or
#'   `NULL`.
#' @param correlation Logical: whether to add the estimates' correlations.
#' @param ... Not used.
#' @return `summary()` gives a list with the elements of [summary.glm()], and
#'   `vcov()` a matrix.
#' @examples
#' fit <- qglm(breaks ~ wool + tension, quasipoisson, warpbreaks)
#' summary(fit)
#' vcov(fit)
#' @export
summary.qglm <- function(object, dispersion = NULL, correlation = FALSE, ...) {
  estimated <- is.null(dispersion) && estimates_dispersion(object)
  if (!is.null(dispersion)) {
    check_number(dispersion, "dispersion", 0, open = TRUE)
  }
  scale <- dispersion %||% dispersion.qglm(object)
  kept <- !object$aliased
  unscaled <- vcov(object, complete = FALSE, dispersion = 1)
  copied <- c(
    "call",
    "terms",
    "family",
    "deviance",
    "aic",
    "contrasts",
    "df.residual",
    "null.deviance",
    "df.null",
    "iter",
    "na.action"
  )
  result <- c(
    unclass(object)[intersect(copied, names(object))],
    list(
      coefficients = wald_table(
        object$coefficients[kept],
        sqrt(scale * diag(unscaled)),
        if (estimated) object$df.residual else Inf
      ),
      aliased = setNames(object$aliased, names(object$coefficients)),
      dispersion = scale,
      estimated = estimated,
      df = c(object$rank, object$df.residual, length(kept)),
      cov.unscaled = unscaled,
      cov.scaled = scale * unscaled,
      correlation = if (check_flag(correlation, "correlation")) {
        unscaled / tcrossprod(sqrt(diag(unscaled)))
      },
      notes = fit_notes(object, estimated)
    )
  )
  structure(result, class = c("summary.qglm", "summary.glm"))
}

wald_table <- function(estimate, error, df) {
  statistic <- estimate / error
  p <- if (df > 0) 2 * pt(-abs(statistic), df) else NaN * statistic
  letter <- if (is.finite(df)) "t" else "z"
  table <- cbind(estimate, error, statistic, p)
  colnames(table) <- c(
    "Estimate",
    "Std. Error",
    paste(letter, "value"),
    paste0("Pr(>|", letter, "|)")
  )
  table
}

# What a reader has to know before trusting the numbers.
fit_notes <- function(fit, estimated = estimates_dispersion(fit)) {
  engine <- fit_engine(fit)
  survey <- fit$survey
  binary <- engine$variance$support == "unit" &&
    survey$fractional == 0 &&
    survey$weight == survey$rows
  c(
    if (any(fit$aliased)) {
      paste0("Aliased, so not estimated: ", enumerate(aliased_names(fit)), ".")
    },
    if (!is.null(fit$separation)) {
      paste(
        "Separation:",
        fit$separation$count,
        "rows are fitted exactly in the limit.",
        "Finite estimates, the dispersion and its degrees of freedom",
        "come from the others."
      )
    },
    if (fit$boundary) "The solution lies on the boundary of the valid means.",
    if (fit$delta > 0) paste0("Jeffreys penalty with delta = ", fit$delta, "."),
    if (binary && estimated) {
      paste(
        "The response is 0/1, so its dispersion cannot be estimated: the",
        "value shown is no evidence about overdispersion."
      )
    },
    if (has_infinite_deviance(engine, survey)) {
      paste0(
        "Responses on the boundary have infinite deviance. Theirs is ",
        "measured from ",
        format(engine$margin, digits = 3L),
        " inside it, so only differences of deviance have meaning."
      )
    },
    if (length(fit$na.action) > 0L) paste0(naprint(fit$na.action), ".")
  )
}

aliased_names <- function(fit) {
  names(fit$coefficients)[fit$aliased] %||% which(fit$aliased)
}

family_label <- function(family) {
  parameter <- attr(family$variance, "native")$parameter %||% NA
  paste0(
    family$family[1L],
    if (!is.na(parameter)) paste0("(", format(parameter, digits = 4L), ")"),
    if (is.character(family$varfun)) paste0(", variance ", family$varfun),
    ", ",
    family$link,
    " link"
  )
}

print_heading <- function(x) {
  if (!is.null(x[["call"]])) {
    cat("Call:", deparse(x$call, nlines = 8L), "", sep = "\n")
  }
  cat("Family: ", family_label(x$family), "\n\nCoefficients:\n", sep = "")
}

print_footing <- function(x, dispersion, estimated, notes, digits) {
  number <- function(value) format(value, digits = digits + 1L)
  cat(
    "\nDispersion: ",
    number(dispersion),
    if (estimated) " (Pearson)" else " (fixed)",
    "\nDeviance: ",
    number(x$deviance),
    " on ",
    x$df.residual,
    " df; null ",
    number(x$null.deviance),
    " on ",
    x$df.null,
    " df",
    if (!is.na(x$aic)) c("\nAIC: ", number(x$aic)),
    "\n",
    sep = ""
  )
  if (length(notes) > 0L) writeLines(c("", strwrap(notes, exdent = 2L)))
}

#' @export
print.qglm <- function(x, digits = max(3L, getOption("digits") - 3L), ...) {
  print_heading(x)
  print(x$coefficients, digits = digits)
  print_footing(x, dispersion(x), estimates_dispersion(x), fit_notes(x), digits)
  invisible(x)
}

#' @export
print.summary.qglm <- function(
  x,
  digits = max(3L, getOption("digits") - 3L),
  ...
) {
  print_heading(x)
  if (any(is.finite(x$coefficients[, 1L]))) {
    printCoefmat(x$coefficients, digits = digits, na.print = "NA", ...)
  } else {
    print(x$coefficients)
  }
  print_footing(x, x$dispersion, x$estimated, x$notes, digits)
  if (!is.null(x$correlation)) {
    cat("\nCorrelation of the estimates:\n")
    print(round(x$correlation, 2L))
  }
  invisible(x)
}

#' @export
nobs.qglm <- function(object, ...) as_count(object$survey$rows)

#' @export
logLik.qglm <- function(object, ...) {
  has_scale <- object$family$family[1L] %in%
    c("gaussian", "Gamma", "inverse.gaussian")
  df <- object$rank + has_scale
  structure(df - object$aic / 2, nobs = nobs(object), df = df, class = "logLik")
}

#' @export
family.qglm <- function(object, ...) object$family
