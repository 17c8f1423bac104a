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
  x <- with_vcov_argument(x, vcov, ...names())
  table <- data.frame(names(x$coefficients), gee_table(x), row.names = NULL)
  names(table) <- c(
    "term", "estimate", "std.error", "df", "statistic", "p.value"
  )
  finish_tidy(table, conf.int, confint(x, level = conf.level), exponentiate)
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
  refuse_covariance(...names(), instead = "`vcov` in qgee() or update()")
  augment_rows(x, data, newdata, type.predict, se_fit, function(fit) {
    list(.resid = residuals(fit, type.residuals))
  })
}

#' A quasi-likelihood fit as tidy data frames
#'
#' Standard errors, tests and intervals are those of [summary.qglm()] and
#' [confint.qglm()], so they use the fit's covariance.
#'
#' @inheritParams tidy.qgee
#' @inheritParams vcov.qglm
#' @param x A [qglm()] fit.
#' @param type.predict,type.residuals Strings: the `type` for [predict.qglm()],
#'   and `"deviance"` or `"pearson"`.
#' @param ... For `tidy()`, the `method` of [confint.qglm()].
#' @return A data frame with the columns that broom gives for a `glm()` fit.
#'   `glance()` adds the `dispersion` and the type of `vcov`.
#' @examples
#' fit <- qglm(count ~ insecticide, quasipoisson, insects)
#' tidy(fit, conf.int = TRUE, exponentiate = TRUE)
#' glance(fit)
#' head(augment(fit))
#' @export
tidy.qglm <- function(
  x,
  conf.int = FALSE,
  conf.level = 0.95,
  exponentiate = FALSE,
  vcov = NULL,
  cluster = NULL,
  ...
) {
  refuse_covariance(...names(), "type", "`vcov`")
  tests <- matrix(NA_real_, length(x$aliased), 4L)
  tests[!x$aliased, ] <- coef(summary(x, vcov = vcov, cluster = cluster))
  table <- data.frame(names(x$coefficients) %||% seq_along(x$aliased), tests)
  names(table) <- c("term", "estimate", "std.error", "statistic", "p.value")
  finish_tidy(
    table,
    conf.int,
    confint(x, level = conf.level, vcov = vcov, cluster = cluster, ...),
    exponentiate
  )
}

#' @rdname tidy.qglm
#' @export
glance.qglm <- function(x, ...) {
  list2DF(list(
    null.deviance = x$null.deviance,
    df.null = x$df.null,
    logLik = as.double(logLik(x)),
    AIC = AIC(x),
    BIC = BIC(x),
    deviance = x$deviance,
    df.residual = x$df.residual,
    nobs = nobs(x),
    dispersion = dispersion(x),
    vcov = covariance_type(x)
  ))
}

#' @rdname tidy.qglm
#' @export
augment.qglm <- function(
  x,
  data = model.frame(x),
  newdata = NULL,
  type.predict = c("link", "response"),
  type.residuals = c("deviance", "pearson"),
  se_fit = FALSE,
  ...
) {
  refuse_covariance(...names())
  type <- check_choice(
    type.residuals,
    "type.residuals",
    c("deviance", "pearson")
  )
  type.predict <- check_choice(
    type.predict,
    "type.predict",
    c("link", "response")
  )
  augment_rows(x, data, newdata, type.predict, se_fit, function(fit) {
    found <- influence(fit, do.coef = FALSE)
    weights <- weights(fit)
    spread <- function(values, weightless) {
      replace(rep(weightless, length(weights)), !weights %in% 0, values)
    }
    list(
      .resid = residuals(fit, type),
      .hat = spread(found$hat, 0),
      .sigma = spread(found$sigma, NA),
      .cooksd = spread(cooks.distance(fit, found), 0),
      .std.resid = spread(rstandard(fit, found, type = type), 0)
    )
  })
}

# `intervals` is evaluated only if it is wanted.
finish_tidy <- function(table, conf.int, intervals, exponentiate) {
  if (check_flag(conf.int, "conf.int")) {
    table[c("conf.low", "conf.high")] <- unname(intervals)
  }
  if (check_flag(exponentiate, "exponentiate")) {
    scaled <- intersect(c("estimate", "conf.low", "conf.high"), names(table))
    table[scaled] <- exp(table[scaled])
  }
  table
}

#' @param diagnostics Function of the fit: the further columns for its own rows.
#' @noRd
augment_rows <- function(fit, data, newdata, type, se_fit, diagnostics) {
  table <- rethrow(
    as.data.frame(newdata %||% data),
    "bad_argument",
    paste(if (is.null(newdata)) "`data`" else "`newdata`", "is no data frame")
  )
  if (is.null(newdata)) {
    omitted <- fit$na.action
    extra <- nrow(table) - length(fit$fitted.values)
    if (!extra %in% c(0L, length(omitted))) {
      abort("bad_data", "`data` does not have the rows of the fit.")
    }
    fit$na.action <- if (extra > 0L) structure(omitted, class = "exclude")
  }
  predicted <- predict(
    fit,
    newdata,
    type,
    se.fit = check_flag(se_fit, "se_fit")
  )
  columns <- c(
    if (se_fit) {
      list(.fitted = predicted$fit, .se.fit = predicted$se.fit)
    } else {
      list(.fitted = predicted)
    },
    if (is.null(newdata)) diagnostics(fit)
  )
  table[names(columns)] <- lapply(columns, unname)
  attr(table, "terms") <- NULL
  table
}
