#' Summaries and intervals for a GEE fit
#'
#' Tests and intervals use the covariance chosen at the fit, with the reference
#' law that [vcov.qgee()] lists for it. Infinite `df` mean the normal law.
#'
#' @param object,x A [qgee()] fit, or for `print()` its summary.
#' @param vcov String: another type of covariance, or `NULL`.
#' @param parm Names or numbers of coefficients; all by default.
#' @param level Number: the confidence level.
#' @param digits Integer: significant digits to print.
#' @param ... For `print()`, arguments for [printCoefmat()].
#' @return `summary()` gives a list of class `"summary.qgee"`. Its
#'   `coefficients` have the columns `Estimate`, `Std. Error`, `df`, `t value`
#'   and `Pr(>|t|)`. It also holds the [working_association()], the numbers of
#'   `clusters` and `rows`, the range of `cluster_sizes`, and the `dispersion`:
#'   the mean squared Pearson residual, or 1 with a penalty or odds ratios.
#'
#'   `confint()` gives a matrix of Wald intervals.
#' @examples
#' fit <- qgee(outcome ~ treat + baseline, binomial, respiratory_trial,
#'   id = id, corstr = "exchangeable"
#' )
#' summary(fit)
#' exp(confint(fit))
#' @export
summary.qgee <- function(object, vcov = NULL, ...) {
  object <- with_vcov_argument(object, vcov, ...names())
  structure(
    list(
      call = object$call,
      family = object$family,
      method = object$method,
      coefficients = gee_table(object)[!object$aliased, , drop = FALSE],
      aliased = setNames(object$aliased, names(object$coefficients)),
      vcov = object$spec$vcov,
      association = working_association(object),
      clusters = object$layout$count,
      rows = nobs(object),
      cluster_sizes = c(object$layout$smallest, object$layout$largest),
      dispersion = object$dispersion,
      iter = object$iter,
      notes = gee_notes(object)
    ),
    class = "summary.qgee"
  )
}

gee_table <- function(fit) {
  error <- sqrt(diag(vcov.qgee(fit)))
  statistic <- fit$coefficients / error
  df <- fit$inference$df
  cbind(
    Estimate = fit$coefficients,
    `Std. Error` = error,
    df,
    `t value` = statistic,
    `Pr(>|t|)` = 2 * pt(-abs(statistic), df)
  )
}

gee_notes <- function(fit) {
  c(
    character(),
    if (fit$method != "gee") {
      paste0(
        "Method: ", fit$method, ", with a Jeffreys penalty of delta = ",
        fit$spec$delta, "."
      )
    },
    if (fit$estimated_parameter) {
      paste(
        "The variance's", names(fit$family$parameter),
        "is estimated under independence."
      )
    },
    if (fit$layout$by_order) {
      "No `waves` were given, so they are the row order within each cluster."
    },
    if (fit$cautious) {
      paste(
        "The covariance is CR3, because the negative working correlation gives",
        "large clusters more weight than CR2 can safely trust."
      )
    },
    if (any(fit$aliased)) {
      paste0("Aliased, so not estimated: ", enumerate(aliased_names(fit)), ".")
    },
    blind_note(fit, fit$inference$covariance),
    if (fit$boundary) "The solution lies on the boundary of the valid means.",
    if (fit$omitted > 0) {
      paste(
        format(fit$omitted, scientific = FALSE),
        if (fit$omitted == 1) "observation" else "observations",
        "deleted due to missingness."
      )
    }
  )
}

cluster_label <- function(rows, clusters, sizes) {
  count <- function(x) format(x, scientific = FALSE, trim = TRUE)
  paste(
    count(rows), "rows in", count(clusters), "clusters of",
    paste(count(unique(sizes)), collapse = " to ")
  )
}

#' @rdname summary.qgee
#' @export
print.qgee <- function(x, digits = max(3L, getOption("digits") - 3L), ...) {
  print_heading(x)
  print(format(x$coefficients, digits = digits), print.gap = 2L, quote = FALSE)
  sizes <- c(x$layout$smallest, x$layout$largest)
  cat("", cluster_label(nobs(x), x$layout$count, sizes), sep = "\n")
  cat(association_label(x), "\n", sep = "")
  writeLines(strwrap(c(association_notes(x), gee_notes(x))))
  invisible(x)
}

#' @rdname summary.qgee
#' @export
print.summary.qgee <- function(
  x,
  digits = max(3L, getOption("digits") - 3L),
  ...
) {
  print_heading(x)
  table <- x$coefficients
  table[, "df"] <- round(table[, "df"], 1L)
  printCoefmat(table, digits = digits, cs.ind = 1:2, tst.ind = 4L, ...)
  cat(
    "\nCovariance: ", x$vcov,
    if (uses_satterthwaite(x$vcov)) ", with Satterthwaite's degrees of freedom",
    "\n", cluster_label(x$rows, x$clusters, x$cluster_sizes), "; dispersion ",
    format(x$dispersion, digits = digits), "\n",
    sep = ""
  )
  print(x$association, digits = digits)
  writeLines(strwrap(x$notes))
  invisible(x)
}

#' @rdname summary.qgee
#' @export
confint.qgee <- function(object, parm, level = 0.95, vcov = NULL, ...) {
  table <- gee_table(with_vcov_argument(object, vcov, ...names()))
  if (!missing(parm)) {
    table <- table[match_columns(parm, object$coefficients), , drop = FALSE]
  }
  bounds <- wald_interval(table[, 1L], table[, 2L], table[, 3L], level)
  rownames(bounds) <- rownames(table)
  bounds
}

#' @export
nobs.qgee <- function(object, ...) as_count(object$survey$rows)

#' @export
family.qgee <- function(object, ...) object$family

#' @export
formula.qgee <- function(x, ...) formula(x$terms)

#' @export
dispersion.qgee <- function(fit, ...) fit$dispersion

#' @export
model.frame.qgee <- function(formula, ...) {
  need_rows(formula)
  formula$model
}

#' @export
model.matrix.qgee <- function(object, data = model.frame(object), ...) {
  if (missing(data)) {
    return(model.matrix(object$terms, data, object$contrasts))
  }
  model.matrix(
    delete.response(object$terms),
    data,
    object$contrasts,
    xlev = object$xlevels
  )
}

#' @export
weights.qgee <- function(object, ...) {
  need_rows(object)
  naresid(object$na.action, object$prior.weights)
}
