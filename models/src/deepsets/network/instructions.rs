//! Choosing the kernel for this CPU, and compiling the forward pass once for each.
//!
//! There are kernels for AVX-512 with VNNI, AVX2, NEON, WebAssembly's SIMD and any CPU. On x86 and
//! in WebAssembly the dense layers use int16 quantisation, which is faster and off by about one
//! part in 10,000. Setting the variable `PEACE_NO_AVX512` turns AVX-512 off.

use super::{Block, Network, Scratch};
use crate::Evaluations;
use crate::deepsets::Tensors;
use crate::deepsets::inputs::Inputs;
#[cfg(any(target_arch = "x86_64", target_feature = "simd128"))]
use crate::kernels::quantised::Quantised;
use crate::kernels::{Lane, Matrix};

/// The blocks, in the form that one set of instructions reads. Only a CPU that has the set gets it.
#[derive(Clone, Debug)]
pub(super) enum Blocks {
    Portable(Vec<Block<Matrix>>),
    #[cfg(target_arch = "x86_64")]
    Avx2(Vec<Block<Quantised>>),
    #[cfg(target_arch = "x86_64")]
    Avx512(Vec<Block<Quantised>>),
    #[cfg(target_arch = "aarch64")]
    Neon(Vec<Block<Matrix>>),
    #[cfg(target_feature = "simd128")]
    Simd128(Vec<Block<Quantised>>),
}

pub(super) type Weights<'a> = Tensors<&'a [f32]>;

fn pack<Dense>(weights: &Weights, dense: fn(&[f32], usize) -> Dense) -> Vec<Block<Dense>> {
    let block = |(index, &[own, context, bias, out]): (usize, &[&[f32]; 4])| {
        let [own, context, out] = [own, context, out].map(|weights| dense(weights, bias.len()));
        let ring = weights.rings.get(index).map(|weights| dense(weights, bias.len()));
        Block { own, ring, context, bias: Lane::split(bias), out }
    };
    weights.blocks.iter().enumerate().map(block).collect()
}

impl Blocks {
    /// With the best instructions that this CPU has. The variable lets it stand in for a lesser one.
    pub(super) fn fastest(weights: &Weights) -> Self {
        #[cfg(target_arch = "x86_64")]
        if is_x86_feature_detected!("avx512f")
            && is_x86_feature_detected!("avx512vnni")
            && std::env::var_os("PEACE_NO_AVX512").is_none()
        {
            return Self::Avx512(pack(weights, Quantised::by_pair));
        }
        Self::fastest_without_avx512(weights)
    }

    #[cfg(target_feature = "simd128")]
    pub(super) fn fastest_without_avx512(weights: &Weights) -> Self {
        Self::Simd128(pack(weights, Quantised::by_lane))
    }

    #[cfg(not(target_feature = "simd128"))]
    pub(super) fn fastest_without_avx512(weights: &Weights) -> Self {
        #[cfg(target_arch = "x86_64")]
        if is_x86_feature_detected!("avx2") && is_x86_feature_detected!("fma") {
            return Self::Avx2(pack(weights, Quantised::by_lane));
        }
        #[cfg(target_arch = "aarch64")]
        if std::arch::is_aarch64_feature_detected!("neon") {
            return Self::Neon(pack(weights, Matrix::new));
        }
        Self::portable(weights)
    }

    pub(super) fn portable(weights: &Weights) -> Self {
        Self::Portable(pack(weights, Matrix::new))
    }
}

impl Network {
    /// Appends the answers for `inputs` to `outputs`.
    #[cfg_attr(
        any(target_arch = "x86_64", target_arch = "aarch64"),
        expect(unsafe_code, reason = "run-time CPU detection")
    )]
    pub(super) fn run(&self, inputs: &Inputs, scratch: &mut Scratch, outputs: &mut Evaluations) {
        match &self.blocks {
            // It is never chosen there, and its code would be downloaded.
            Blocks::Portable(_) if cfg!(target_feature = "simd128") => unreachable!(),
            Blocks::Portable(blocks) => self.run_portable(blocks, inputs, scratch, outputs),
            #[cfg(target_arch = "x86_64")]
            // SAFETY: `Blocks` detected the features that the function is compiled for.
            Blocks::Avx2(blocks) => unsafe { self.run_avx2(blocks, inputs, scratch, outputs) },
            #[cfg(target_arch = "x86_64")]
            // SAFETY: `Blocks` detected the features that the function is compiled for.
            Blocks::Avx512(blocks) => unsafe { self.run_avx512(blocks, inputs, scratch, outputs) },
            #[cfg(target_arch = "aarch64")]
            // SAFETY: `Blocks` detected the features that the function is compiled for.
            Blocks::Neon(blocks) => unsafe { self.run_neon(blocks, inputs, scratch, outputs) },
            #[cfg(target_feature = "simd128")]
            Blocks::Simd128(blocks) => self.run_simd128(blocks, inputs, scratch, outputs),
        }
    }

    #[cfg(target_arch = "x86_64")]
    #[target_feature(enable = "avx512f,avx512vnni")]
    fn run_avx512(
        &self,
        blocks: &[Block<Quantised>],
        inputs: &Inputs,
        scratch: &mut Scratch,
        out: &mut Evaluations,
    ) {
        let mut rounded = std::mem::take(&mut scratch.rounded);
        self.forward::<true, true, _>(blocks, inputs, scratch, out, |dense, from, to| {
            dense.accumulate_avx512(from, to, &mut rounded);
        });
        scratch.rounded = rounded;
    }

    #[cfg(target_arch = "x86_64")]
    #[target_feature(enable = "avx2,fma")]
    fn run_avx2(
        &self,
        blocks: &[Block<Quantised>],
        inputs: &Inputs,
        scratch: &mut Scratch,
        out: &mut Evaluations,
    ) {
        let mut rounded = std::mem::take(&mut scratch.rounded);
        self.forward::<true, true, _>(blocks, inputs, scratch, out, |dense, from, to| {
            dense.accumulate_avx2(from, to, &mut rounded);
        });
        scratch.rounded = rounded;
    }

    #[cfg(target_arch = "aarch64")]
    #[target_feature(enable = "neon")]
    fn run_neon(
        &self,
        blocks: &[Block<Matrix>],
        inputs: &Inputs,
        scratch: &mut Scratch,
        out: &mut Evaluations,
    ) {
        self.forward::<true, false, _>(blocks, inputs, scratch, out, |dense, from, to| {
            dense.accumulate_neon(from, to);
        });
    }

    #[cfg(target_feature = "simd128")]
    fn run_simd128(
        &self,
        blocks: &[Block<Quantised>],
        inputs: &Inputs,
        scratch: &mut Scratch,
        out: &mut Evaluations,
    ) {
        let mut rounded = std::mem::take(&mut scratch.rounded);
        self.forward::<false, false, _>(blocks, inputs, scratch, out, |dense, from, to| {
            dense.accumulate_simd128(from, to, &mut rounded);
        });
        scratch.rounded = rounded;
    }

    #[inline(never)]
    fn run_portable(
        &self,
        blocks: &[Block<Matrix>],
        inputs: &Inputs,
        scratch: &mut Scratch,
        out: &mut Evaluations,
    ) {
        const FUSED: bool = cfg!(target_arch = "aarch64");
        self.forward::<FUSED, false, _>(blocks, inputs, scratch, out, Matrix::accumulate::<FUSED>);
    }
}
