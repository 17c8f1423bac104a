#' The track to plot
#'
#' @param x,position,chromosome,only As in [plot.hmp_test()].
#' @return A list, as from `sorted_track()`.
#' @noRd
manhattan_track <- function(x, position, chromosome, only) {
  track <- x$track
  if (is.null(track)) {
    if (is.null(position)) {
      position <- seq_along(x$tests$values)
    }
    track <- sorted_track(x$tests, position, chromosome)
  } else if (!is.null(position) || !is.null(chromosome)) {
    abort(
      "bad_argument", "`x` has its own `position` and `chromosome`. ",
      "To plot some of its chromosomes, name them in `only`."
    )
  }
  if (is.null(only)) track else keep_chromosomes(track, only)
}

keep_chromosomes <- function(track, only) {
  kept <- if (is.atomic(only)) unique(match(only, track$label))
  if (length(kept) == 0L || anyNA(kept)) {
    known <- if (is.null(track$label)) {
      "there are none"
    } else {
      enumerate(track$label)
    }
    abort("bad_argument", "`only` must be among the chromosomes: ", known, ".")
  }
  sizes <- track$last[kept] - track$first[kept] + 1L
  places <- sequence(sizes, track$first[kept])
  list(
    index = if (is.null(track$index)) places else track$index[places],
    position = track$position[places],
    first = cumsum(sizes) - sizes + 1L,
    last = cumsum(sizes),
    label = track$label[kept]
  )
}

#' Put the chromosomes side by side
#'
#' @param tests List from `read_tests()`.
#' @param track List from `sorted_track()`.
#' @return A list of the `track`; `x` and `y` for each place on it; the `limits`
#'   of `x`; and each chromosome's `low` and `high` position, its `shift` from
#'   position to `x`, and its `middles`.
#' @noRd
manhattan_layout <- function(tests, track) {
  low <- as.double(track$position[track$first])
  high <- as.double(track$position[track$last])
  gap <- if (any(high > low)) sum(high - low) / (20 * length(low)) else 1
  shift <- low[1L] - low + cumsum(c(0, high - low + gap))[seq_along(low)]
  stored <- order(track$first)
  sizes <- track$last - track$first + 1L
  list(
    track = track,
    low = low,
    high = high,
    shift = shift,
    x = track$position + rep.int(shift[stored], sizes[stored]),
    y = log_p_of(tests_along(tests, track)) / -log(10),
    limits = range(low + shift, high + shift),
    middles = (low + high) / 2 + shift
  )
}

#' The marks for the significant sets
#'
#' @param x An `hmp_test` object.
#' @param alpha Number: the level.
#' @param layout List from `manhattan_layout()`.
#' @return A list of each mark's `lane` (a factor), `from`, `to`, and `sure`:
#'   whether its set is significant under any dependence.
#' @noRd
manhattan_marks <- function(x, alpha, layout) {
  chosen <- which(x$sets$p.value <= alpha)
  if (!is.null(x$track$label)) {
    chosen <- chosen[x$sets$chromosome[chosen] %in% layout$track$label]
  }
  if (length(chosen) == 0L) {
    return(list(lane = factor()))
  }
  sets <- lapply(x$sets, `[`, chosen)
  sets$sure <- sets$p.worst_case <= alpha
  if (!is.null(x$track)) {
    return(stretch_marks(sets, layout))
  }
  members <- if (is.null(x$grouping)) x$members else members_by_set(x$grouping)
  group_marks(sets, members[chosen], layout, length(x$tests$values))
}

stretch_marks <- function(sets, layout) {
  on <- if (is.null(sets$chromosome)) {
    1L
  } else {
    match(sets$chromosome, layout$track$label)
  }
  widths <- sort(unique(sets$width))
  lane <- if (is.null(widths)) {
    new_lanes(rep(1L, length(sets$sure)), "interval")
  } else {
    new_lanes(
      match(sets$width, widths),
      prettyNum(widths, ",", scientific = 4L)
    )
  }
  list(
    lane = lane,
    sure = sets$sure,
    from = pmax(sets$start, layout$low[on]) + layout$shift[on],
    to = pmin(sets$end, layout$high[on]) + layout$shift[on]
  )
}

# The strongest groups get a lane each, from the top; the rest share one.
group_marks <- function(sets, members, layout, size, most = 8L) {
  at <- layout$x
  if (!is.null(layout$track$index)) {
    at <- replace(rep(NA, size), layout$track$index, at)
  }
  at <- at[unlist(members, use.names = FALSE)]
  owner <- rep.int(seq_along(members), lengths(members))[!is.na(at)]
  at <- at[!is.na(at)]
  ranked <- order(sets$log.p.value)
  ranked <- ranked[tabulate(owner, length(members))[ranked] > 0L]
  named <- if (length(ranked) > most) ranked[seq_len(most - 1L)] else ranked
  labels <- encodeString(as.character(sets$group[named]))
  if (length(ranked) > most) {
    labels <- c(labels, paste(length(ranked) - length(named), "more"))
  }
  list(
    lane = new_lanes(
      length(labels) + 1L - match(owner, named, most),
      rev(labels)
    ),
    sure = sets$sure[owner],
    from = at,
    to = at
  )
}

# factor() would turn every code into a string.
new_lanes <- function(codes, labels) {
  structure(codes, levels = make.unique(labels), class = "factor")
}

# A long name loses its middle, because related names often start alike.
lane_labels <- function(marks) {
  sub("^(.{14}).{4,}(.{13})$", "\\1...\\2", levels(marks$lane))
}
