//! The product as its users meet it: through the binary, and through the window.
//! Tests marked `#[ignore]` hold it to the reference samples in `TRAINSCOPE_SAMPLES`.

mod runs;
mod support;
mod watching;
mod window;
