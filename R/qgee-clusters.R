# Arranging rows by cluster and wave.
#
# A layout describes the clusters of a whole source:
#
#   count, smallest, largest  the number of clusters, and their sizes
#   waves      the distinct waves in order, or NULL if no structure needs them
#   by_order   whether waves stand for the order of the rows
#   unit       the distance between waves that counts as a lag of 1
#   whole_lags whether every lag is a whole number of units

# The most rows in a cluster, and the most waves, where matrices are dense.
most_dense_waves <- 1000L

ordered_structures <- c("ar1", "m-dependent", "toeplitz")
tabled_structures <- c("m-dependent", "toeplitz", "unstructured", "fixed")

#' @param source A chunk or data in parts, with "(id)" and perhaps "(waves)" in
#'   each chunk's `extras`.
#' @param spec The value of `gee_specification()`.
#' @return The source with its rows arranged, and with a `layout`.
#' @noRd
arrange_clusters <- function(source, spec) {
  waves <- if (!is.null(source$extras[["(waves)"]])) {
    combine_waves(map_chunks(source, distinct_waves), spec$corstr)
  }
  needs_waves <- !spec$corstr %in% c("independence", "exchangeable")
  by_order <- needs_waves && is.null(waves)
  grouped <- update_chunks(source, group_chunk, waves, by_order)
  source <- grouped$source
  if (is_in_parts(source)) {
    check_clusters_whole(source)
  }
  sizes <- do.call(rbind, grouped$reports)
  layout <- list(
    count = as_count(check_cluster_count(sum(sizes[, "count"]))),
    smallest = min(sizes[, "smallest"]),
    largest = max(sizes[, "largest"]),
    waves = if (by_order) seq_len(max(sizes[, "largest"])) else waves,
    by_order = by_order
  )
  check_layout(layout, spec)
  if (spec$corstr %in% ordered_structures) {
    layout <- c(layout, lag_unit(source, layout))
  }
  if (spec$corstr == "ar1") {
    source <- update_chunks(source, time_chunk, wave_steps(layout))$source
  }
  source$layout <- layout
  source
}

# A factor, text or numbers.
chunk_waves <- function(chunk) {
  waves <- chunk$extras[["(waves)"]]
  check_row_labels(waves, chunk$n, "waves")
  if (is.factor(waves) || is.character(waves)) {
    return(waves)
  }
  if (is.complex(waves) || is.raw(waves)) {
    abort("bad_argument", "`waves` must be numbers, dates or a factor.")
  }
  as.vector(unclass(waves))
}

distinct_waves <- function(chunk) {
  waves <- chunk_waves(chunk)
  waves <- unique(if (is.null(chunk$rows)) waves else waves[chunk$rows])
  if (anyNA(waves) || any(is.infinite(waves))) {
    abort("bad_data", "`waves` has missing or infinite values.")
  }
  waves
}

combine_waves <- function(found, corstr) {
  if (all(vapply(found, is.factor, NA))) {
    levels <- merge_levels(lapply(found, levels))
    used <- which(levels %in% unlist(lapply(found, as.character)))
    return(structure(levels[used], places = used))
  }
  waves <- unique(unlist(lapply(found, as.vector)))
  if (is.character(waves) && corstr %in% ordered_structures) {
    abort(
      "bad_data", "`waves` is text, which has no order for corstr = \"", corstr,
      "\". Give numbers, dates or a factor with its levels in order."
    )
  }
  waves[order(waves, method = "radix")]
}

# Parts may each lack some levels. A level comes next if no part has another
# before it.
merge_levels <- function(orders) {
  orders <- unique(orders)
  merged <- character()
  while (length(orders) > 1L) {
    heads <- vapply(orders, `[`, "", 1L)
    free <- setdiff(heads, c(NA, unlist(lapply(orders, `[`, -1L))))
    if (length(free) == 0L) {
      abort(
        "bad_part", "The parts put the levels of `waves` in different orders."
      )
    }
    merged <- c(merged, free[1L])
    orders <- unique(lapply(orders, setdiff, free[1L]))
  }
  c(merged, orders[[1L]])
}

group_chunk <- function(chunk, waves, by_order) {
  codes <- if (!is.null(waves)) match(chunk_waves(chunk), waves)
  chunk <- group_rows(chunk, chunk$extras[["(id)"]], codes)
  sizes <- cluster_sizes(chunk)
  if (by_order) {
    chunk$clusters$wave <- sequence(sizes)
  } else if (!is.null(codes)) {
    chunk$clusters$wave <- if (is.null(chunk$rows)) codes else codes[chunk$rows]
    check_waves_distinct(chunk)
  }
  list(
    keep = chunk,
    report = c(
      count = length(sizes),
      smallest = min(sizes, Inf),
      largest = max(sizes, 0)
    )
  )
}

cluster_sizes <- function(chunk) {
  ends <- chunk$clusters$ends
  ends - c(0L, ends)[seq_along(ends)]
}

# The ids at some places among the rows in use.
ids_at <- function(chunk, places = chunk$clusters$ends) {
  id <- chunk$extras[["(id)"]][used_rows(chunk)[places]]
  if (is.object(id)) as.character(id) else id
}

check_waves_distinct <- function(chunk) {
  wave <- chunk$clusters$wave
  runs <- core_run_ends(wave)
  if (length(runs) == length(wave)) {
    return()
  }
  repeats <- seq_along(wave)[-c(runs, chunk$clusters$ends)]
  if (length(repeats) > 0L) {
    ids <- unique(ids_at(chunk, repeats))
    abort(
      "repeated_wave", "A wave occurs twice in ",
      if (length(ids) > 1L) "clusters " else "cluster ", enumerate(ids),
      ". Does `id` tell all the clusters apart?"
    )
  }
}

check_clusters_whole <- function(source) {
  found <- map_chunks(source, ids_at)
  ids <- unlist(found)
  first <- anyDuplicated(ids)
  if (first > 0L) {
    labels <- rep(source$keeper$labels[source$keeper$kept], lengths(found))
    abort(
      "bad_part", "Cluster ", ids[first], " has rows in ",
      name_parts(labels[ids == ids[first]]),
      ". Each cluster must lie within one part."
    )
  }
}

check_layout <- function(layout, spec) {
  tabled <- spec$corstr %in% tabled_structures
  dense <- tabled || (spec$odds_ratio && spec$corstr != "independence")
  size <- max(layout$largest, if (tabled) length(layout$waves))
  if (dense && size > most_dense_waves) {
    abort(
      "too_large",
      "This working association needs a dense matrix, which can have up to ",
      most_dense_waves, " rows, but ",
      if (size == layout$largest) "a cluster has " else "the waves number ",
      format(size, scientific = FALSE),
      ". With association = \"correlation\", corstr = \"exchangeable\", ",
      "\"ar1\" and \"independence\" take clusters of any size."
    )
  }
  if (layout$by_order && layout$smallest < layout$largest) {
    abort(
      "needs_waves", "corstr = \"", spec$corstr,
      "\" depends on the order of each cluster's ",
      "rows, and clusters have from ", layout$smallest, " to ", layout$largest,
      " rows, so the order does not show which are missing. Give `waves`."
    )
  }
}

# The levels of a factor are equally spaced.
wave_times <- function(waves) {
  as.double(attr(waves, "places") %||% waves)
}

# The unit is the smallest gap if the waves lie on a grid of it, unless that is
# so fine that a correlation over one unit could not be told from 1.
lag_unit <- function(source, layout) {
  times <- wave_times(layout$waves)
  if (layout$largest < 2) {
    return(list(unit = 1, whole_lags = TRUE))
  }
  typical <- sum_chunks(source, total_span, times) /
    (source$survey$rows - layout$count)
  unit <- min(diff(times))
  steps <- (times - times[1L]) / unit
  whole <- unit * 20 > typical && all(abs(steps - round(steps)) < 1e-6)
  list(unit = if (whole) unit else signif(typical, 2L), whole_lags = whole)
}

total_span <- function(chunk, times) {
  ends <- chunk$clusters$ends
  wave <- chunk$clusters$wave
  sum(times[wave[ends]] - times[wave[ends - cluster_sizes(chunk) + 1L]])
}

# Each wave's distance from the first, in units.
wave_steps <- function(layout) {
  times <- wave_times(layout$waves)
  steps <- (times - times[1L]) / layout$unit
  if (layout$whole_lags) round(steps) else steps
}

time_chunk <- function(chunk, steps) {
  chunk$clusters$time <- steps[chunk$clusters$wave]
  list(keep = chunk)
}
