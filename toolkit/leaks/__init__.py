"""Look-ahead: finding it in any model (`check`), and measuring it in the papers' (`audit`)."""
