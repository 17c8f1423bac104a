# Getting back from a fit to the rows that it was made from.

#' The chunk that a fit was made from
#'
#' @param fit A `"qglm"` fit.
#' @param separated Logical: whether the rows in use include the separated ones.
#'   `fit$core` describes the fit of the others.
#' @noRd
fit_chunk <- function(fit, separated = TRUE) {
  need_rows(fit)
  chunk <- fit[["design"]] %||% fit_design(fit)
  chunk$y <- fit_response(fit)
  fit <- unclass(fit)
  # Passes are quicker without weights.
  survey <- fit$survey
  if (survey$least_weight != 1 || survey$weight != chunk$n) {
    chunk$weights <- bare(fit$prior.weights)
  }
  if (!is.null(fit[["offset"]])) {
    chunk$offset <- as.double(fit[["offset"]])
  }
  chunk[c("trials", "survey", "row_names")] <- list(
    fit$trials,
    fit$survey,
    names(fit$fitted.values)
  )
  if (fit$survey$rows < chunk$n || !is.null(fit$separation)) {
    counted <- fit$prior.weights > 0 &
      (separated | is.finite(fit$linear.predictors))
    chunk$rows <- unname(which(counted))
  }
  chunk
}

fit_design <- function(fit) {
  frame <- model.frame(fit)
  with_cluster(design_chunk(fit$terms, frame, fit$contrasts), frame)
}

fit_response <- function(fit) {
  if (!is.null(fit[["y"]])) {
    return(as.double(bare(fit[["y"]])))
  }
  frame_chunk(model.frame(fit), family_engine(fit$family), fit$contrasts)$y
}

#' @export
model.frame.qglm <- function(formula, ...) {
  changes <- list(...)[intersect(...names(), c("data", "na.action", "subset"))]
  if (length(changes) == 0L && !is.null(formula[["model"]])) {
    return(formula[["model"]])
  }
  frame <- build_frame(stored_model(formula, changes))
  if (length(changes) == 0L) check_same_frame(frame, formula) else frame
}

# The rows must be in the fit's order too, since it has values for each.
check_same_frame <- function(frame, fit) {
  chunk <- frame_chunk(frame, family_engine(fit$family), fit$contrasts)
  check_same_rows(chunk, fit, list())
  eta <- limit_predictor(with_rows(chunk, NULL), fit$core, fit$separation)
  own <- bare(fit$linear.predictors)
  finite <- is.finite(own)
  if (chunk$n != length(own) || !nearly_equal(eta[finite], own[finite], 1e-8)) {
    abort_changed_data()
  }
  frame
}

#' @export
model.matrix.qglm <- function(object, data = NULL, ...) {
  if (!is.null(data)) {
    # New rows need no response, weights or cluster, and keep the fit's levels.
    terms <- delete.response(fit_terms(object))
    frame <- match_variables(model.frame(terms, data), object)
    return(model.matrix(terms, frame, object$contrasts))
  }
  need_rows(object)
  design <- object[["design"]]
  from_matrix <- !is.null(design) &&
    (is.null(object[["terms"]]) || is.null(object[["model"]]))
  if (from_matrix) dense_design(design) else NextMethod()
}

#' @export
fitted.qglm <- function(object, ...) {
  need_rows(object)
  restore_rows(object, object$fitted.values, napredict)
}

#' @export
weights.qglm <- function(object, type = c("prior", "working"), ...) {
  need_rows(object)
  prior <- check_choice(type, "type", c("prior", "working")) == "prior"
  restore_rows(object, if (prior) object$prior.weights else object$weights)
}

#' Give NA to the rows that `na.exclude` took
#'
#' `naresid()` would spend most of its time turning row numbers into strings,
#' which this leaves until they are read.
#'
#' @param x Vector or matrix, with a value or a row per stored row.
#' @param generic `naresid` or `napredict`.
#' @noRd
restore_rows <- function(fit, x, generic = naresid) {
  omitted <- fit[["na.action"]]
  numbers <- if (inherits(omitted, "exclude")) attr(fit[["model"]], "row.names")
  if (!is.integer(numbers)) {
    return(generic(omitted, x))
  }
  rows <- rep(NA_integer_, length(numbers) + length(omitted))
  rows[-omitted] <- seq_along(numbers)
  labels <- replace(numbers[rows], omitted, as.integer(names(omitted)))
  if (is.matrix(x)) {
    `rownames<-`(x[rows, , drop = FALSE], as.character(labels))
  } else {
    setNames(bare(x)[rows], as.character(labels))
  }
}
