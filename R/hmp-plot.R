#' Manhattan plot of a harmonic mean test
#'
#' Plots `-log10(p)` for every test, with the significant windows, intervals or
#' groups in lanes above. Marks are dark where a set is significant under any
#' dependence, and light where it is so only under the chosen calibration. The
#' dashed line is the p-value at which a test of average weight is significant
#' on its own.
#'
#' Points that would hide each other are drawn once, so millions of tests plot
#' quickly. P-values of zero, and those beyond `ylim`, are triangles at the top.
#'
#' @param x The result of [hmp_test()], [hmp_windows()] or [hmp_search()].
#' @param alpha Number: the level. `NULL` means that of the search, or else
#'   0.05.
#' @param position,chromosome Where the tests lie, as in [hmp_windows()], for a
#'   result that does not know. By default they are in their input order.
#' @param only `NULL`, or a vector of the chromosomes to show. With one, the
#'   axis and `xlim` are in its positions.
#' @param col Vector of colours, which the chromosomes take in turn.
#' @param xlim,ylim `NULL`, or two increasing numbers: the range of the points
#'   to show. The lanes go above `ylim`.
#' @param xlab,ylab Strings: the axes' titles.
#' @param ... Further arguments to [plot.default()], such as `main`, other than
#'   `type`, `axes` and `log`.
#' @return `x`, invisibly.
#' @examples
#' set.seed(1)
#' p <- runif(2000)
#' p[701:720] <- p[701:720] / 2000
#' plot(hmp_test(p, groups = rep(paste("gene", 1:100), each = 20)))
#'
#' chromosome <- rep(1:2, each = 1000)
#' scan <- hmp_windows(p, rep(1:1000, 2), c(10, 50), chromosome = chromosome)
#' plot(scan, only = 1, xlim = c(600, 800))
#' @export
plot.hmp_test <- function(
  x,
  alpha = NULL,
  position = NULL,
  chromosome = NULL,
  only = NULL,
  col = c("grey35", "grey65"),
  xlim = NULL,
  ylim = NULL,
  xlab = NULL,
  ylab = expression(-log[10](italic(p))),
  ...
) {
  alpha <- hmp_level(x, alpha)
  check_manhattan_style(col, ...names())
  track <- manhattan_track(x, position, chromosome, only)
  layout <- manhattan_layout(x$tests, track)
  marks <- manhattan_marks(x, alpha, layout)
  family <- x$family
  line <- log10(core_hmp_critical(alpha, family) / family$weight * family$size)
  xlim <- plot_limits(xlim, "xlim", layout$limits)
  ylim <- plot_limits(ylim, "ylim", c(0, max(line, layout$y[layout$y < Inf])))
  if (is.null(xlab)) {
    xlab <- manhattan_title(track, is.null(x$track) && is.null(position))
  }
  lane_height <- diff(ylim) * min(0.08, 0.6 / nlevels(marks$lane))
  graphics::plot.default(
    xlim - c(diff(xlim) * room_for_labels(lane_labels(marks)), 0),
    ylim + c(0, lane_height * (nlevels(marks$lane) + 0.5)),
    type = "n",
    axes = FALSE,
    xlab = xlab,
    ylab = ylab,
    ...
  )
  draw_manhattan_axes(layout, xlim, ylim)
  draw_manhattan_points(layout, xlim, ylim, col, line)
  if (line <= ylim[2L]) {
    graphics::abline(h = line, lty = 2, col = "grey35")
  }
  draw_manhattan_lanes(marks, xlim, ylim[2L], lane_height)
  invisible(x)
}

lane_text_size <- 0.7
mark_colours <- c("significant" = "#F0A04B", "under any dependence" = "#A3200B")

check_manhattan_style <- function(col, extras) {
  fixed <- intersect(extras, c("type", "axes", "log"))
  if (length(fixed) > 0L) {
    abort("bad_argument", "This plot does not take `", fixed[1L], "`.")
  }
  if (length(col) == 0L || !is.atomic(col)) {
    abort("bad_argument", "`col` must be colours, not ", describe(col), ".")
  }
}

plot_limits <- function(limits, name, default) {
  if (is.null(limits)) {
    return(default)
  }
  valid <- is.numeric(limits) && length(limits) == 2L && all(is.finite(limits))
  if (!valid || limits[1L] >= limits[2L]) {
    abort("bad_argument", "`", name, "` must be two increasing numbers.")
  }
  as.double(limits)
}

manhattan_title <- function(track, in_input_order) {
  if (length(track$label) > 1L) {
    return("Chromosome")
  }
  unit <- if (in_input_order) "Test" else "Position"
  if (is.null(track$label)) {
    unit
  } else {
    paste(unit, "on chromosome", sub("^chr", "", track$label))
  }
}

# The lanes' labels go in the left margin. What it cannot hold needs this much
# more of the x axis, as a share of the part that holds the points.
room_for_labels <- function(labels) {
  inches <- max(0, graphics::strwidth(labels, "inches", cex = lane_text_size))
  share <- (inches - 0.9 * graphics::par("mai")[2L]) / graphics::par("pin")[1L]
  1 / (1 - min(max(share, 0), 0.4)) - 1
}

# A tick just outside the limits counts, so that p = 1.1e-12 gets one at 12.
ticks_within <- function(limits) {
  ticks <- pretty(limits)
  slack <- 0.02 * diff(limits)
  ticks[ticks >= limits[1L] - slack & ticks <= limits[2L] + slack]
}

draw_manhattan_axes <- function(layout, xlim, ylim) {
  graphics::axis(2, ticks_within(ylim), las = 1)
  if (length(layout$track$label) > 1L) {
    graphics::axis(1, layout$middles, layout$track$label, tick = FALSE)
  } else {
    ticks <- ticks_within(xlim)
    if (is.integer(layout$track$position)) {
      ticks <- ticks[ticks == round(ticks)]
    }
    labels <- format(
      ticks,
      digits = 15L,
      big.mark = ",",
      scientific = 6L,
      trim = TRUE
    )
    graphics::axis(1, ticks, labels)
  }
}

# Which of the equal parts of `limits`, from 0 to `cells`, each value lies in.
cell_of <- function(x, limits, cells) {
  per_unit <- if (limits[2L] > limits[1L]) cells / diff(limits) else 0
  as.integer((x - limits[1L]) * per_unit)
}

#' The places on the track whose points are drawn: one from each small cell
#'
#' @param layout List from `manhattan_layout()`.
#' @param xlim,ylim Numeric vectors: the ranges shown.
#' @param columns,rows Whole numbers: the grid of cells.
#' @noRd
thin_points <- function(layout, xlim, ylim, columns = 600L, rows = 200L) {
  x <- layout$x
  y <- layout$y
  places <- seq_along(x)
  if (!identical(xlim, layout$limits) || ylim[1L] > 0) {
    places <- which(x >= xlim[1L] & x <= xlim[2L] & y >= ylim[1L])
    x <- x[places]
    y <- y[places]
  }
  row <- cell_of(pmin(y, ylim[2L]), ylim, rows)
  # Each cell keeps the last point that falls in it.
  cells <- integer((columns + 1L) * (rows + 1L))
  cells[cell_of(x, xlim, columns) * (rows + 1L) + row + 1L] <- places
  cells[cells > 0L]
}

draw_manhattan_points <- function(layout, xlim, ylim, col, line) {
  shown <- thin_points(layout, xlim, ylim)
  y <- layout$y[shown]
  capped <- y > ylim[2L]
  stored <- order(layout$track$first)
  chromosome <- stored[findInterval(shown, layout$track$first[stored])]
  graphics::points(
    layout$x[shown],
    pmin(y, ylim[2L]),
    pch = ifelse(capped, 17L, 16L),
    cex = if (length(y) > 500L) ifelse(capped | y >= line, 0.9, 0.5) else 1,
    col = rep_len(col, length(stored))[chromosome]
  )
}

draw_manhattan_lanes <- function(marks, xlim, top, height, columns = 2000L) {
  lanes <- nlevels(marks$lane)
  if (lanes == 0L) {
    return()
  }
  centres <- top + height * (seq_len(lanes) + 0.25)
  graphics::segments(xlim[1L], centres, xlim[2L], col = "grey90")
  graphics::text(
    xlim[1L],
    centres,
    lane_labels(marks),
    pos = 2,
    cex = lane_text_size,
    xpd = NA
  )
  marks <- lapply(marks, `[`, marks$from <= xlim[2L] & marks$to >= xlim[1L])
  from <- pmax(marks$from, xlim[1L])
  to <- pmin(marks$to, xlim[2L])
  lane <- as.integer(marks$lane)
  cell <- function(x) cell_of(x, xlim, columns)
  span <- cell(from) * (columns + 1) + cell(to)
  shown <- which(!duplicated((span * lanes + lane) * 2 + marks$sure))
  shown <- shown[order(marks$sure[shown])]
  colour <- mark_colours[marks$sure[shown] + 1L]
  y <- centres[lane[shown]]
  graphics::rect(
    from[shown],
    y - height / 4,
    to[shown],
    y + height / 4,
    col = colour,
    border = colour,
    lwd = 1.5
  )
  graphics::legend(
    xlim[2L],
    centres[lanes] + height / 4,
    names(mark_colours),
    col = mark_colours,
    pch = 15L,
    horiz = TRUE,
    text.width = NA,
    xjust = 1,
    yjust = 0,
    bty = "n",
    cex = lane_text_size,
    xpd = NA
  )
}
