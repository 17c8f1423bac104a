# Runs a long study one cell at a time. Finished cells are kept in a file beside
# the result, from which a run that was stopped carries on.
source("inst/studies/harness.R")

# `run_cell` takes a row of `cells`, as a list, and a seed. It returns a named
# vector.
study_cells <- function(name, cells, run_cell) {
  path <- file.path("inst", "studies", "results", paste0(name, ".partial"))
  saving <- fraction >= 1
  done <- if (saving && file.exists(path)) read.csv(path)
  for (k in setdiff(seq_len(nrow(cells)), seq_len(NROW(done)))) {
    cell <- as.list(cells[k, ])
    done <- rbind(done, data.frame(cell, t(run_cell(cell, seed = k))))
    message(name, ": ", k, " of ", nrow(cells), " cells")
    if (saving) write.csv(done, path, row.names = FALSE)
  }
  save_study(done, name)
  if (saving) unlink(path)
}
