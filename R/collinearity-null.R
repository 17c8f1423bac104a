# The null model of a collinearity test, on the rows that inform it:
#
#   root_weights  d, the roots of the working weights, scaled to at most 1
#   basis         Q, an orthonormal basis of d X, whose rows give `leverage`
#   residuals     r, the Pearson residuals, orthogonal to Q
#   n, df, pearson
#                 the number of rows, that less the rank, and the sum of r^2
#   rows          which of the fit's stored rows these are
#   row_names     the names of all the stored rows, or NULL
#   layouts       the ways in which candidates' rows may line up with those

#' @param fit A fitted model, of any class.
#' @param data The data of the fit, evaluated only if it has a `subset`.
#' @return The list above, and in `model` what the laws of the errors need.
#' @noRd
collinearity_null <- function(fit, data = NULL) {
  check_null_fit(fit)
  if (inherits(fit, "qglm")) {
    engine <- fit_engine(fit)
    chunk <- fit_chunk(fit)
    values <- unclass(fit)
  } else {
    engine <- family_engine(family(fit))
    frame <- rethrow(model.frame(fit), "bad_data", "`null` has lost its data")
    chunk <- frame_chunk(frame, engine, fit$contrasts)
    check_stored_response(fit, chunk)
    # Only a link that is not canonical can have several maxima to choose from.
    start <- if (!engine$canonical) fit$coefficients
    without_aic <- replace(engine, "likelihood", "none")
    values <- fit_source(chunk, without_aic, default_settings, start)
  }
  null <- weighted_null(chunk, engine, values)
  null$layouts <- row_layouts(fit, chunk, data)
  null$row_names <- chunk$row_names
  null
}

# A fit with `model = FALSE` has read its data again.
check_stored_response <- function(fit, chunk) {
  if (!is.null(fit[["model"]])) {
    return()
  }
  fit$na.action <- NULL
  stored <- fit$fitted.values + residuals(fit, "response")
  if (!isTRUE(all.equal(unname(stored), as.vector(chunk$y)))) {
    abort(
      "bad_data",
      "The data have changed since the fit, which has `model = FALSE`."
    )
  }
}

check_null_fit <- function(fit) {
  clustered <- inherits(fit, "qglm") && !is.null(fit[["call"]][["cluster"]])
  if (clustered || inherits(fit, c("qgee", "geeglm", "gee"))) {
    abort(
      "unsupported", "`null` ",
      if (clustered) "has a `cluster`" else "is a GEE fit",
      ", but the collinearity test needs independent rows."
    )
  }
  if (!class(fit)[1L] %in% c("qglm", "glm", "lm", "aov", "negbin")) {
    abort(
      "bad_argument", "`null` must be a formula, or an unpenalised fit from ",
      "qglm(), glm() or lm(), not ", describe(fit), "."
    )
  }
  if (isTRUE(fit[["delta"]] > 0)) {
    abort(
      "unsupported", "`null` is penalised, but a score test needs the ",
      "unpenalised fit. Drop `penalty`: separated rows are left out for you."
    )
  }
  if (is.null(fit[["fitted.values"]])) {
    abort(
      "needs_rows", "`null` was fitted to data in parts, but the test needs ",
      "its rows in memory. The candidates may be in parts."
    )
  }
}

#' @param values The list from `fit_source()`.
#' @noRd
weighted_null <- function(chunk, engine, values) {
  rows <- which(values$weights > 0, useNames = FALSE)
  if (length(rows) == 0L) {
    abort(
      "separation", "The null model separates every row, so no variation is ",
      "left for a candidate to explain."
    )
  }
  whole <- length(rows) == chunk$n
  take <- function(x) if (whole) as.vector(x) else as.vector(x)[rows]
  chunk <- with_rows(chunk, if (!whole) rows)
  basis <- values$core$basis
  x <- dense_design(chunk, basis)
  if (any(basis$aliased)) {
    x <- x[, !basis$aliased, drop = FALSE]
  }
  d <- sqrt(take(values$weights))
  residuals <- d * take(values$residuals)
  d <- d / max(d)
  null <- core_collinearity_basis(x, d, residuals, runtime())
  model <- list(
    engine = engine,
    chunk = chunk,
    y = take(chunk$y),
    weights = take(values$prior.weights),
    mu = take(values$fitted.values),
    eta = take(values$linear.predictors)
  )
  null <- c(
    null,
    list(
      root_weights = d,
      n = length(rows),
      df = length(rows) - ncol(null$basis),
      pearson = sum(null$residuals^2),
      rows = rows,
      model = model,
      separated = values$separation$count %||% 0
    )
  )
  check_null_residuals(null)
  null
}

check_null_residuals <- function(null) {
  y <- null$model$y
  rounding <- 1e-10 * (max(y) - min(y)) + 1e-14 * max(abs(y))
  if (max(abs(y - null$model$mu)) <= rounding || null$df < 2L) {
    abort(
      "exact_fit", "The null model leaves nothing to test: it ",
      if (null$df == 1L) {
        "has only one residual degree of freedom"
      } else {
        "fits the response exactly"
      },
      if (null$separated > 0) " in the rows that it does not separate", "."
    )
  }
  if (!is.finite(null$pearson) || null$pearson < .Machine$double.xmin) {
    abort(
      "bad_data", "The squared residuals of `null` are too large or too ",
      "small to add up. Rescale the response."
    )
  }
}

#' How candidates may line up with a fit's stored rows
#'
#' @return A list, in order of preference, of a number of rows `n` and the
#'   positions `kept` of the fit's rows among them (NULL for all).
#' @noRd
row_layouts <- function(fit, chunk, data) {
  layouts <- list(list(n = chunk$n))
  omitted <- fit[["na.action"]]
  if (length(omitted) > 0L) {
    n <- chunk$n + length(omitted)
    layouts[[2L]] <- list(n = n, kept = seq_len(n)[-omitted])
  }
  if (is.null(fit[["call"]][["subset"]])) {
    return(layouts)
  }
  # A fit outlives its data, and then only the other layouts can be offered.
  labels <- tryCatch(
    row.names(model.frame(fit$terms, data, na.action = NULL)),
    error = function(e) NULL
  )
  kept <- match(chunk$row_names, labels)
  # A row that `subset` takes again has a suffix, as in "7.1".
  again <- which(is.na(kept))
  kept[again] <- match(sub("[.][0-9]+$", "", chunk$row_names[again]), labels)
  c(if (!anyNA(kept)) list(list(n = length(labels), kept = kept)), layouts)
}

#' @param env Environment in which the test was called.
#' @noRd
fit_data <- function(fit, env) {
  if (is.data.frame(fit[["data"]])) {
    return(fit[["data"]])
  }
  name <- fit[["call"]][["data"]]
  home <- environment(fit[["terms"]])
  if (is.name(name) && may_be_fitted_elsewhere(fit)) {
    found <- lapply(c(home, env), get0, x = as.character(name), mode = "list")
    found <- found[lengths(found) > 0L]
    if (length(found) == 2L && !identical(found[[1L]], found[[2L]])) {
      abort(
        "bad_argument", "Pass `data`, since `null` may have been fitted to ",
        "either of two objects called `", as.character(name), "`."
      )
    }
    if (length(found) > 0L) {
      return(found[[1L]])
    }
  }
  rethrow(
    eval(name, home),
    "bad_argument",
    "Pass `data`, since that of `null` cannot be found"
  )
}

# lm() keeps no data, and its formula's environment is sure to have them only if
# the formula was written in the call.
may_be_fitted_elsewhere <- function(fit) {
  formula <- fit[["call"]][["formula"]]
  written <- is.call(formula) &&
    !is.object(formula) &&
    identical(formula[[1L]], quote(`~`))
  !written && !inherits(fit, "qglm")
}

#' Fit a null model that is given as a formula
#'
#' @param call The matched call of `collinearity_test()`, with its dots apart.
#' @param env Environment in which it was made.
#' @noRd
fit_null_formula <- function(formula, data, call, env) {
  arguments <- c(list(formula = formula), call[["..."]])
  arguments$data <- if (!is.null(data)) quote(.data)
  home <- list2env(list(.data = data), parent = env)
  eval(as.call(c(qglm, arguments)), home)
}
