#' Summarise a quasi-likelihood fit
#'
#' Tests use the t distribution on the residual degrees of freedom when the
#' dispersion is estimated, and the normal when it is fixed. With a clustered
#' covariance, each has Satterthwaite's degrees of freedom.
#'
#' @inheritParams vcov.qglm
#' @param correlation Logical: whether to add the estimates' correlations.
#' @param vcov String: a `type` for [vcov.qglm()], or `NULL` for the fit's own.
#' @return A list with the elements of [summary.glm()]. Also `vcov`, the type of
#'   the covariance `cov.scaled`, and `test.df`, each test's degrees of freedom.
#' @examples
#' fit <- qglm(breaks ~ wool + tension, quasipoisson, warpbreaks)
#' summary(fit)
#' summary(fit, vcov = "HC3")
#' @export
summary.qglm <- function(
  object,
  dispersion = NULL,
  correlation = FALSE,
  vcov = NULL,
  cluster = NULL,
  ...
) {
  estimated <- is.null(dispersion) && estimates_dispersion(object)
  refuse_covariance(...names(), "type", "`vcov`")
  covariance <- fit_covariance(object, vcov, cluster, dispersion, "vcov")
  # `$` is quicker without its method.
  object <- unclass(object)
  kept <- !object$aliased
  of_coefficients <- function(x) {
    coefficient_covariance(object, x)[kept, kept, drop = FALSE]
  }
  scaled <- of_coefficients(covariance$matrix)
  errors <- sqrt(diag(scaled))
  df <- rep_len(covariance$df, length(kept))[kept]
  copied <- c(
    "call", "terms", "family", "deviance", "aic", "contrasts", "df.residual",
    "null.deviance", "df.null", "iter", "na.action"
  )
  result <- c(
    object[copied[copied %in% names(object)]],
    list(
      coefficients = wald_table(object$coefficients[kept], errors, df),
      aliased = setNames(object$aliased, names(object$coefficients)),
      dispersion = dispersion %||% dispersion.qglm(object),
      estimated = estimated,
      df = c(object$rank, object$df.residual, length(kept)),
      test.df = df,
      vcov = covariance$type,
      cov.unscaled = of_coefficients(inverse_information(object$core)),
      cov.scaled = scaled,
      correlation = if (check_flag(correlation, "correlation")) {
        scaled / tcrossprod(errors)
      },
      notes = c(
        covariance_note(covariance),
        blind_note(object, covariance$matrix),
        fit_notes(object, estimated)
      )
    )
  )
  structure(result, class = c("summary.qglm", "summary.glm"))
}

#' @export
vcov.summary.qglm <- function(object, complete = TRUE, ...) {
  .vcov.aliased(object$aliased, object$cov.scaled, complete)
}

covariance_note <- function(covariance) {
  if (!is.null(covariance$clusters)) {
    paste0(
      "Standard errors are cluster-robust (", covariance$type, ", ",
      covariance$clusters, " clusters), with Satterthwaite's df."
    )
  } else if (covariance$type != "model") {
    paste0("Standard errors are robust (", covariance$type, ").")
  }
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
        "Separation:", fit$separation$count,
        "rows are fitted exactly in the limit.",
        "Finite estimates, the dispersion and its degrees of freedom",
        "come from the others."
      )
    },
    if (fit$boundary) "The solution lies on the boundary of the valid means.",
    if (fit$delta > 0) paste0("Jeffreys penalty with delta = ", fit$delta, "."),
    if (isTRUE(fit[["estimated_parameter"]])) {
      paste0("The variance's ", names(fit$family$parameter), " is estimated.")
    },
    if (binary && estimated) {
      paste(
        "The response is 0/1, so its dispersion cannot be estimated: the",
        "value shown is no evidence about overdispersion."
      )
    },
    if (has_infinite_deviance(engine, survey)) {
      paste0(
        "Responses on the boundary have infinite deviance. Theirs is ",
        "measured from ", format(engine$margin, digits = 3L),
        " inside it, so only differences of deviance have meaning."
      )
    },
    if (isTRUE(fit[["omitted"]] > 0)) {
      paste("Rows left out for missing values:", as_count(fit$omitted))
    },
    if (length(fit$na.action) > 0L) paste0(naprint(fit$na.action), ".")
  )
}

print_footing <- function(x, dispersion, estimated, notes, digits) {
  number <- function(value) format(value, digits = digits + 1L)
  cat(
    "\nDispersion: ", number(dispersion),
    if (estimated) " (Pearson)" else " (fixed)", "\nDeviance: ",
    number(x$deviance), " on ", x$df.residual, " df; null ",
    number(x$null.deviance), " on ", x$df.null, " df",
    if (!is.na(x$aic)) c("\nAIC: ", number(x$aic)), "\n",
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
    table <- x$coefficients
    if (is_clustered(x$vcov)) {
      table <- cbind(table, df = round(x$test.df, 1L))[,
        c(1:2, 5L, 3:4),
        drop = FALSE
      ]
    }
    printCoefmat(
      table,
      digits = digits,
      cs.ind = 1:2,
      tst.ind = ncol(table) - 1L,
      na.print = "NA",
      ...
    )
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
  # glm() has counted a family's unknown `dispersion` since R 4.3.
  has_scale <- object$family$family[1L] %in% scale_families ||
    (anyNA(object$family[["dispersion"]]) && getRversion() >= "4.3.0")
  df <- object$rank + has_scale
  structure(df - object$aic / 2, nobs = nobs(object), df = df, class = "logLik")
}

#' @export
family.qglm <- function(object, ...) object$family
