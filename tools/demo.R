# Installs what is missing, and fits Wedderburn's leaf blotch data.
source("tools/install.R")
demo("leaf_blotch", "quasifit", ask = FALSE)
