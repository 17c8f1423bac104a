# Reading the rows of a GEE model.

# Calls `action` on the arranged source of a model from read_call().
with_gee_source <- function(model, engine, spec, action) {
  arranged <- function(source) {
    if (is.null(source$extras[["(id)"]])) {
      abort(
        "bad_argument", "`id` is missing: it says which rows form a cluster."
      )
    }
    if (spec$odds_ratio && spec$corstr != "independence") {
      map_chunks(source, check_binary)
    }
    action(arrange_clusters(source, spec))
  }
  if (inherits(model$data, "data_parts")) {
    return(with_parts_source(model, engine, arranged))
  }
  frame <- model[["frame"]] %||% gee_frame(model)
  chunk <- frame_chunk(frame, engine, model$contrasts)
  chunk$extras <- .subset(frame, intersect(c("(id)", "(waves)"), names(frame)))
  chunk[c("terms", "frame")] <- list(attr(frame, "terms"), frame)
  arranged(chunk)
}

# A wave that no row has still lies between its neighbours.
gee_frame <- function(model) {
  whole <- build_frame(model, drop_levels = FALSE)
  frame <- drop_unused_levels(whole)
  if (is.factor(whole[["(waves)"]])) {
    frame[["(waves)"]] <- whole[["(waves)"]]
  }
  frame
}

check_binary <- function(chunk) {
  survey <- chunk$survey
  if (survey$above_zero < 1) {
    reject_rows(
      chunk, chunk$y > 0 & chunk$y < 1,
      "Odds ratios need a response of 0s and 1s (proportions need ",
      "association = \"correlation\"), but it is a fraction"
    )
  }
}

describe_gee_source <- function(source) {
  frame <- source[["frame"]]
  list(
    terms = source$terms,
    contrasts = source$contrasts,
    xlevels = source$xlevels,
    assign = source$assign,
    model = frame,
    na.action = attr(frame, "na.action"),
    omitted = source[["omitted"]] %||% length(attr(frame, "na.action")),
    id = frame[["(id)"]],
    offset = if (!is.null(frame)) source$offset
  )
}
