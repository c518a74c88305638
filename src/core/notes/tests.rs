//! The store as runs move and its file is damaged.
