#' Manhattan plot of a harmonic mean test
#'
#' Plots `-log10(p)` for every test, with the significant windows, intervals or
#' groups in lanes above. Marks are dark where a set is significant under any
#' dependence, and light where it is so only under the chosen calibration. The
#' dashed line is the p-value at which a test of average weight is significant
#' on its own.
#'
#' Points that would hide each other are drawn once, so millions of tests plot
#' quickly. P-values of zero are triangles at the top.
#'
#' @param x The result of [hmp_test()], [hmp_windows()] or [hmp_search()].
#' @param alpha Number: the level. `NULL` means that of the search, or else
#'   0.05.
#' @param position,chromosome Where the tests lie, as in [hmp_windows()], for a
#'   result that does not know. By default they are in their input order.
#' @param col Vector of colours, which the chromosomes take in turn.
#' @param xlab,ylab Strings: the axes' titles.
#' @param ... Further arguments to [plot.default()], such as `main`.
#' @return `x`, invisibly.
#' @examples
#' set.seed(1)
#' p <- runif(2000)
#' p[701:720] <- p[701:720] / 2000
#' plot(hmp_test(p, groups = rep(paste("gene", 1:100), each = 20)))
#' @export
plot.hmp_test <- function(
  x,
  alpha = NULL,
  position = NULL,
  chromosome = NULL,
  col = c("grey35", "grey65"),
  xlab = NULL,
  ylab = expression(-log[10](italic(p))),
  ...
) {
  alpha <- hmp_level(x, alpha)
  track <- x$track
  if (is.null(track)) {
    if (is.null(xlab) && is.null(c(position, chromosome))) {
      xlab <- "Test"
    }
    if (is.null(position)) {
      position <- seq_along(x$tests$values)
    }
    track <- sorted_track(x$tests, position, chromosome)
  }
  if (is.null(xlab)) {
    xlab <- if (is.null(track$label)) "Position" else "Chromosome"
  }
  layout <- manhattan_layout(x$tests, track)
  marks <- manhattan_marks(x, alpha, layout)
  family <- x$family
  line <- log10(core_hmp_critical(alpha, family) / family$weight * family$size)
  top <- max(line, layout$y[is.finite(layout$y)])
  lane_height <- top * min(0.08, 0.6 / nlevels(marks$lane))
  graphics::plot.default(
    layout$limits,
    c(0, top + lane_height * (nlevels(marks$lane) + 0.5)),
    type = "n",
    axes = FALSE,
    xlab = xlab,
    ylab = ylab,
    ...
  )
  ticks <- pretty(c(0, top))
  graphics::axis(2, ticks[ticks <= top], las = 1)
  if (is.null(track$label)) {
    graphics::axis(1)
  } else {
    graphics::axis(1, layout$middles, track$label, tick = FALSE)
  }
  draw_manhattan_points(layout, top, col)
  graphics::abline(h = line, lty = 2, col = "grey35")
  draw_manhattan_lanes(marks, top, lane_height, layout$limits)
  invisible(x)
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
  shift <- low[1L] + cumsum(high - low + gap) - gap - high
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
  sets <- x$sets
  chosen <- which(sets$p.value <= alpha)
  if (length(chosen) == 0L) {
    return(list(lane = factor()))
  }
  sets <- sets[chosen, ]
  sure <- sets$p.worst_case <= alpha
  if (!is.null(x$track)) {
    on <- if (is.null(sets$chromosome)) {
      1L
    } else {
      match(sets$chromosome, x$track$label)
    }
    widths <- sort(unique(sets$width))
    lane <- if (is.null(widths)) {
      factor(rep("interval", nrow(sets)))
    } else {
      factor(sets$width, widths, prettyNum(widths, ",", scientific = 4L))
    }
    return(list(
      lane = lane,
      sure = sure,
      from = pmax(sets$start, layout$low[on]) + layout$shift[on],
      to = pmin(sets$end, layout$high[on]) + layout$shift[on]
    ))
  }
  members <- if (is.null(x$grouping)) x$members else members_by_set(x$grouping)
  members <- members[chosen]
  at <- layout$x
  if (!is.null(layout$track$index)) {
    at <- replace(rep(NA, length(x$tests$values)), layout$track$index, at)
  }
  at <- at[unlist(members, use.names = FALSE)]
  list(
    lane = rep(group_lanes(sets), lengths(members)),
    sure = rep(sure, lengths(members)),
    from = at,
    to = at
  )
}

# The strongest groups get a lane each, from the top; the rest share one.
group_lanes <- function(sets, most = 8L) {
  rank <- rank(sets$log.p.value, ties.method = "first")
  labels <- strtrim(as.character(sets$group)[order(rank)], 20L)
  if (nrow(sets) > most) {
    labels <- c(
      labels[seq_len(most - 1L)],
      paste(nrow(sets) - most + 1L, "more")
    )
  }
  factor(pmin(rank, most), rev(seq_along(labels)), rev(make.unique(labels)))
}

# Which of `cells` equal parts of the visible x axis each value lies in.
x_cell <- function(x, cells) {
  visible <- graphics::par("usr")[1:2]
  floor((x - visible[1L]) * (cells / diff(visible)))
}

draw_manhattan_points <- function(
  layout,
  top,
  col,
  columns = 600L,
  rows = 200L
) {
  y <- pmin(layout$y, top)
  column <- pmin(pmax(x_cell(layout$x, columns), -1), columns)
  # Each cell keeps the last point that falls in it.
  cells <- integer((columns + 2L) * (rows + 1L))
  cells[(column + 1) * (rows + 1) + y * (rows / top) + 1] <- seq_along(y)
  shown <- cells[cells > 0L]
  stored <- order(layout$track$first)
  chromosome <- stored[findInterval(shown, layout$track$first[stored])]
  graphics::points(
    layout$x[shown],
    y[shown],
    pch = ifelse(is.finite(layout$y[shown]), 16L, 17L),
    cex = if (length(y) > 500L) 0.5 else 1,
    col = rep_len(col, length(stored))[chromosome]
  )
}

draw_manhattan_lanes <- function(marks, top, height, limits) {
  lanes <- nlevels(marks$lane)
  if (lanes == 0L) {
    return()
  }
  centres <- top + height * (seq_len(lanes) + 0.25)
  graphics::segments(limits[1L], centres, limits[2L], col = "grey90")
  lane <- as.integer(marks$lane)
  cell <- complex(
    real = x_cell(marks$from, 2000L) * lanes + lane,
    imaginary = x_cell(marks$to, 2000L) * 2 + marks$sure
  )
  shown <- which(!duplicated(cell))
  shown <- shown[order(marks$sure[shown])]
  colour <- ifelse(marks$sure[shown], "#A3200B", "#F0A04B")
  y <- centres[lane[shown]]
  graphics::rect(
    marks$from[shown],
    y - height / 4,
    marks$to[shown],
    y + height / 4,
    col = colour,
    border = colour,
    lwd = 1.5
  )
  graphics::text(
    limits[1L],
    centres,
    levels(marks$lane),
    adj = c(0, -0.3),
    cex = 0.65
  )
}
