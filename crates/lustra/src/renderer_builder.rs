//! Choosing what draws.

use serde::{Deserialize, Serialize};

use crate::gpu::{self, Driver};
use crate::named::by_name;
use crate::workload::Workload;
use crate::{Adapter, Backend, Cancellation, Error, ErrorKind, Renderer, Settings};

/// Chooses the adapter of a [`Renderer`].
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct RendererBuilder {
    pub(crate) device: DeviceOptions,
    pub(crate) cancellation: Cancellation,
    workload: Option<Workload>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct DeviceOptions {
    #[serde(with = "by_name")]
    backend: Backend,
    adapter: Option<String>,
    webgl2_limits: bool,
    threads: usize,
    baseline_simd: bool,
    cpu_fallback: Option<bool>,
}

/// What draws a job.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum DeviceChoice {
    Named,
    CpuForLackOfGpu,
    CpuForSpeed,
    Gpu,
}

impl Renderer {
    /// A renderer on a hardware GPU if there is one, else on the CPU. The CPU also draws the pictures of which a limit of
    /// the GPU would leave something out.
    #[cfg(not(target_arch = "wasm32"))]
    pub fn new() -> Result<Self, Error> {
        Self::builder().build()
    }

    /// Starts to choose an adapter.
    pub fn builder() -> RendererBuilder {
        RendererBuilder::default()
    }
}

impl RendererBuilder {
    /// The interface to use. If a named one is missing, building fails; nothing stands in for it.
    pub fn backend(mut self, backend: Backend) -> Self {
        self.device.backend = backend;
        self
    }

    /// The adapter to use: its place in `Adapter::all`, its PCI address, or a part of its name in any letter case.
    pub fn adapter(mut self, number_or_name: &str) -> Self {
        self.device.adapter = Some(number_or_name.to_owned());
        self
    }

    /// Holds the device to what WebGL2 allows.
    pub fn webgl2_limits(mut self, webgl2_limits: bool) -> Self {
        self.device.webgl2_limits = webgl2_limits;
        self
    }

    /// Gives the CPU back end and the path tracer so many threads of their own. With 0, the default, they share
    /// rayon's global pool, which has one for each core. The picture is the same either way.
    pub fn threads(mut self, threads: usize) -> Self {
        self.device.threads = threads;
        self
    }

    /// Keeps the CPU to the SIMD instructions that every processor of its kind has, such as SSE2. The picture is the same.
    pub fn baseline_simd(mut self, baseline: bool) -> Self {
        self.device.baseline_simd = baseline;
        self
    }

    /// Whether the CPU draws a picture of which a limit of the GPU would leave something out. By default it does unless a
    /// back end, an adapter or WebGL2's limits are named.
    pub fn cpu_fallback(mut self, falls_back: bool) -> Self {
        self.device.cpu_fallback = Some(falls_back);
        self
    }

    /// Lets another thread stop its pictures.
    pub fn cancellation(self, cancellation: &Cancellation) -> Self {
        Self { cancellation: cancellation.clone(), ..self }
    }

    /// Tells the job: so many pictures with `settings` of each of so many models. [`Backend::Auto`] then takes the CPU if
    /// that should finish first, and it traces the paths of a job whose named GPU does not open.
    pub fn expecting(self, settings: &Settings, models: usize, pictures: usize) -> Self {
        Self { workload: Some(Workload::new(settings, models, pictures)), ..self }
    }

    /// What [`Backend::Auto`] takes and why, in words; `None` if the choice is not left to it.
    pub fn reason(&self) -> Option<&'static str> {
        match self.choice() {
            DeviceChoice::Named => None,
            DeviceChoice::CpuForLackOfGpu => Some("auto takes the CPU, since there is no hardware GPU"),
            DeviceChoice::CpuForSpeed => Some("auto takes the CPU, which should finish this job sooner than a GPU"),
            DeviceChoice::Gpu => {
                Some("auto takes a hardware GPU if one opens, which should finish this job sooner than the CPU")
            }
        }
    }

    pub(crate) fn choice(&self) -> DeviceChoice {
        let DeviceOptions { backend, ref adapter, webgl2_limits, threads, .. } = self.device;
        let threads = || if threads > 0 { threads } else { rayon::current_num_threads() };
        match self.workload {
            _ if backend != Backend::Auto || adapter.is_some() || webgl2_limits => DeviceChoice::Named,
            _ if !gpu::may_have_hardware() => DeviceChoice::CpuForLackOfGpu,
            Some(work) if !work.gains_from_gpu(threads()) => DeviceChoice::CpuForSpeed,
            _ => DeviceChoice::Gpu,
        }
    }

    /// The same with no GPU.
    pub(crate) fn on_cpu(mut self) -> Self {
        (self.device.backend, self.device.adapter) = (Backend::Cpu, None);
        self
    }

    /// Opens the first adapter that fits and gives a device.
    #[cfg(not(target_arch = "wasm32"))]
    pub fn build(self) -> Result<Renderer, Error> {
        pollster::block_on(self.build_async())
    }

    /// The same, for a browser with WebGPU. WebGL2 needs a canvas, and so a device of your own.
    pub async fn build_async(self) -> Result<Renderer, Error> {
        let (choice, traces_paths) = (self.choice(), self.workload.is_some_and(|work| work.paths > 0));
        let Self { device, cancellation, .. } =
            if matches!(choice, DeviceChoice::Named | DeviceChoice::Gpu) { self } else { self.on_cpu() };
        let cpu = match device.threads {
            0 => lustra_cpu::Renderer::default(),
            threads => lustra_cpu::Renderer::with_threads(threads).map_err(Error::cpu)?,
        };
        let cpu = if device.baseline_simd { cpu.with_baseline_simd() } else { cpu };
        let (falls_back, mut refusal) = (device.cpu_fallback.unwrap_or(choice == DeviceChoice::Gpu), None);
        for driver in device.candidates().await {
            let opened = match driver {
                Some(driver) => driver.open(device.webgl2_limits).await.map(Some),
                None => Ok(None),
            };
            match opened {
                Ok(gpu) => return Ok(Renderer { falls_back, cancellation, ..Renderer::on(gpu, cpu) }),
                Err(error) => refusal = refusal.or(Some(error)),
            }
        }
        let kind = if device.backend == Backend::Auto { String::new() } else { format!("{} ", device.backend) };
        let missing = match &device.adapter {
            Some(wanted) => format!("no {kind}adapter matches \"{wanted}\"; `lustra adapters` lists them"),
            None => format!(
                "no {kind}adapter was found; `lustra adapters` lists what this machine has, and the cpu back end needs no driver"
            ),
        };
        let refusal = refusal.unwrap_or_else(|| Error::new(ErrorKind::NoAdapter, missing));
        if traces_paths {
            Ok(Renderer { lacks_gpu: Some(refusal), cancellation, ..Renderer::on(None, cpu) })
        } else {
            Err(refusal)
        }
    }
}

impl DeviceOptions {
    /// The adapters that fit, in the order to try them. `None` is the CPU.
    async fn candidates(&self) -> Vec<Option<Driver>> {
        let number = self.adapter.as_ref().and_then(|wanted| wanted.parse::<usize>().ok());
        let drivers = gpu::drivers(if number.is_some() { Backend::Auto } else { self.backend }).await;
        // A larger number, such as 4090, is part of a name.
        let number = number.filter(|number| *number <= drivers.len() || *number < 10);
        let fits = |(index, driver): &(usize, Option<Driver>)| {
            self.takes(
                &driver.as_ref().map_or_else(|| Adapter::cpu(String::new()), Driver::adapter),
                number.map(|it| it == *index),
            )
        };
        drivers.into_iter().map(Some).chain([None]).enumerate().filter(fits).map(|(_, driver)| driver).collect()
    }

    /// `has_number` tells whether it has the number that is asked for, if one is.
    fn takes(&self, adapter: &Adapter, has_number: Option<bool>) -> bool {
        // A software driver is taken only when it is asked for, since the CPU back end is far faster.
        let is_open = self.backend == Backend::Auto && self.adapter.is_none();
        let is_passed_over = is_open && adapter.is_software() && adapter.backend() != Backend::Cpu;
        let is_named = |wanted: &String| {
            adapter.name().to_lowercase().contains(&wanted.to_lowercase())
                || adapter.pci_bus_id().eq_ignore_ascii_case(wanted)
        };
        let is_chosen = has_number.unwrap_or_else(|| self.adapter.as_ref().is_none_or(is_named));
        [Backend::Auto, adapter.backend()].contains(&self.backend) && is_chosen && !is_passed_over
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_software_driver_is_taken_only_when_it_is_named() {
        let driver = |name: &str, is_software| Adapter {
            name: name.into(),
            backend: Backend::Vulkan,
            is_software,
            driver: String::new(),
            pci_bus_id: if is_software { "" } else { "0000:3b:00.0" }.into(),
        };
        let adapters = [driver("Radeon", false), driver("llvmpipe", true), Adapter::cpu(String::new())];
        let taken = |builder: RendererBuilder| adapters.each_ref().map(|adapter| builder.device.takes(adapter, None));
        assert_eq!(taken(Renderer::builder()), [true, false, true]);
        assert_eq!(taken(Renderer::builder().backend(Backend::Vulkan)), [true, true, false]);
        assert_eq!(taken(Renderer::builder().adapter("LLVM")), [false, true, false]);
        assert_eq!(taken(Renderer::builder().adapter("0000:3B:00.0")), [true, false, false]);
    }
}
