# Where a separated fit goes in the limit: its coefficients, its predictions,
# and the rows that are left to estimate from.

# Inf, -Inf or NA for each column of `moves`.
limits_of <- function(separation, moves) {
  signs <- core_signs_over_cone(
    separation$generators,
    separation$known,
    moves,
    runtime()
  )
  c(-Inf, NA, Inf)[signs + 2L]
}

limit_coefficients <- function(coefficients, separation) {
  diverging <- diverging_columns(separation)
  moves <- t(separation$coefficients[diverging, , drop = FALSE])
  replace(coefficients, diverging, limits_of(separation, moves))
}

diverging_columns <- function(separation) {
  which(rowSums(separation$coefficients != 0) > 0)
}

# The linear predictor of any rows, in the limit if the fit is separated.
limit_predictor <- function(chunk, core, separation) {
  eta <- linear_predictor(chunk, core)
  if (is.null(separation)) {
    return(eta)
  }
  found <- null_space_moves(chunk, separation)
  eta + c(0, limits_of(separation, found$moves))[found$index + 1L]
}

# The rows that a model's `core` describes.
unseparated <- function(source, model) {
  if (is.null(model$separation)) {
    return(source)
  }
  modify_chunks(source, pick_by_separation, model$separation, FALSE)
}

unseparated_count <- function(model) {
  model$survey$rows - (model$separation$count %||% 0)
}

pick_by_separation <- function(chunk, separation, separated) {
  moves <- null_space_moves(chunk, separation)$index > 0L
  with_rows(chunk, used_rows(chunk)[moves == separated])
}

# A response that may be any number can lie beyond the limit of the link.
deviance_beyond_limit <- function(chunk, engine, separation) {
  chunk <- pick_by_separation(chunk, separation, TRUE)
  limits <- link_values(engine, Inf * escape_sides(chunk, engine))$mu
  sum(in_use(chunk, "weights", 1) * (in_use(chunk, "y") - limits)^2)
}

#' @param rows Number: the rows of positive weight.
#' @noRd
warn_separation <- function(separation, names, rows) {
  columns <- column_labels(names, diverging_columns(separation))
  warn(
    "separation",
    "The data are separated: ", as_count(separation$count), " of the ",
    as_count(rows), " rows can be fitted exactly, so there is no finite ",
    "estimate for ", enumerate(columns), ". ",
    if (separation$count < rows) "Any other estimates come from the rest. ",
    "Use `penalty = \"jeffreys\"` for finite estimates.",
    data = list(columns = columns)
  )
}
