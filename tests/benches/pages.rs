//! Server CPU per `ComposeHome`, beside the floor: a tonic handler that returns a clone of a
//! ready-made page. Both are processes of their own, measured in turns. It needs Linux's `/proc`.
//!
//! `cargo bench --bench pages`. Arguments after `--` go to `vitrine demo`.

use std::io::{BufRead, BufReader, Read, Write};
use std::process::{Child, Command, Stdio};

use anyhow::{Context, Result, ensure};
use futures::future::try_join_all;
use prost::Message;
use tonic::transport::Server;
use tonic::transport::server::TcpIncoming;
use tonic::{Request, Response, Status};
use vitrine_demo::Shop;
use vitrine_proto::v1::catalog_service_client::CatalogServiceClient;
use vitrine_proto::v1::home_service_client::HomeServiceClient;
use vitrine_proto::v1::home_service_server::{HomeService, HomeServiceServer};
use vitrine_proto::v1::{self, ComposeHomeRequest, ComposeHomeResponse};

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

const SHOPPERS: usize = 100_000;
const SIZE: [&str; 6] = ["--products", "200000", "--shoppers", "100000", "--events", "1000000"];
const CONNECTIONS: usize = 4;
const CALLERS: usize = 32;
const ROUNDS: usize = 5;
const PAGES_A_ROUND: usize = 32_000;

#[tokio::main]
async fn main() -> Result<()> {
    let arguments: Vec<String> = std::env::args().skip(1).filter(|argument| argument != "--bench").collect();
    if arguments == ["floor"] {
        return serve_floor().await;
    }
    let mut demo = Command::new(env!("CARGO_BIN_EXE_vitrine"));
    demo.args(["demo", "--listen", "127.0.0.1:0", "--admin-listen", "127.0.0.1:0"]);
    let mut vitrine =
        Process::spawn(if arguments.is_empty() { demo.args(SIZE) } else { demo.args(&arguments) })?;
    let [storefront, admin] = vitrine.addresses()?;
    let catalog = CatalogServiceClient::connect(admin)
        .await?
        .get_catalog(v1::GetCatalogRequest::default())
        .await?
        .into_inner();

    let page = median_page(&storefront).await?;
    let mut floor = Process::spawn(Command::new(std::env::current_exe()?).arg("floor"))?;
    floor.0.stdin.take().context("no pipe")?.write_all(&page.encode_to_vec())?;
    let [floor_address] = floor.addresses()?;

    let mut rounds = Vec::new();
    for round in 0..=ROUNDS {
        rounds.push((
            vitrine.micros_per_page(&storefront, round).await?,
            floor.micros_per_page(&floor_address, round).await?,
        ));
    }
    // The first round only warms both.
    rounds.remove(0);
    rounds.sort_by(|a, b| (a.0 / a.1).total_cmp(&(b.0 / b.1)));
    let (ours, floors) = rounds[ROUNDS / 2];
    println!(
        "{} products, {} collection cards, pages of {} bytes",
        catalog.products,
        catalog.collection_cards,
        page.encoded_len()
    );
    println!("server CPU per page, in the median of {ROUNDS} rounds of {PAGES_A_ROUND}:");
    println!("  floor        {floors:6.1} µs\n  ComposeHome  {ours:6.1} µs  {:.1}x", ours / floors);
    Ok(())
}

fn request(nth: usize) -> ComposeHomeRequest {
    // A stride that visits every shopper before it repeats one.
    let visitor_id = Shop::visitor_id(nth * 7_919 % SHOPPERS);
    ComposeHomeRequest { visitor_id, carousels: 5, slots: 10, ..ComposeHomeRequest::default() }
}

async fn median_page(url: &str) -> Result<ComposeHomeResponse> {
    let mut client = HomeServiceClient::connect(url.to_owned()).await?;
    let mut pages = Vec::new();
    for nth in 0..101 {
        pages.push(client.compose_home(request(nth)).await?.into_inner());
    }
    pages.sort_by_key(Message::encoded_len);
    Ok(pages.swap_remove(50))
}

struct Process(Child);

impl Process {
    fn spawn(command: &mut Command) -> Result<Self> {
        Ok(Self(command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()?))
    }

    /// The first addresses that the process prints.
    fn addresses<const N: usize>(&mut self) -> Result<[String; N]> {
        let lines = BufReader::new(self.0.stdout.as_mut().context("no pipe")?).lines().map_while(Result::ok);
        let urls = lines
            .filter_map(|line| Some(format!("http://{}", line.split_once("http://")?.1.split('/').next()?)));
        urls.take(N).collect::<Vec<_>>().try_into().ok().context("the server has stopped")
    }

    /// User and system time, which the kernel gives in hundredths of a second.
    fn cpu_micros(&self) -> Result<f64> {
        let stat = std::fs::read_to_string(format!("/proc/{}/stat", self.0.id()))?;
        let fields = stat.rsplit_once(") ").context("no fields")?.1.split(' ').skip(11).take(2);
        Ok(fields.map(str::parse::<f64>).sum::<Result<f64, _>>()? * 1e4)
    }

    async fn micros_per_page(&self, url: &str, round: usize) -> Result<f64> {
        let clients =
            try_join_all((0..CONNECTIONS).map(|_| HomeServiceClient::connect(url.to_owned()))).await?;
        let call = async |caller: usize| {
            let mut client = clients[caller % CONNECTIONS].clone();
            for nth in (caller..PAGES_A_ROUND).step_by(CALLERS) {
                let page = client.compose_home(request(round * PAGES_A_ROUND + nth)).await?.into_inner();
                ensure!(
                    page.carousels.len() == 5 && !page.degraded.iter().any(|leg| leg == "profile"),
                    "a page fell short"
                );
            }
            Ok(())
        };
        let before = self.cpu_micros()?;
        try_join_all((0..CALLERS).map(call)).await?;
        Ok((self.cpu_micros()? - before) / PAGES_A_ROUND as f64)
    }
}

/// SIGTERM, so that the demo removes its folder.
impl Drop for Process {
    fn drop(&mut self) {
        let _ = Command::new("kill").arg(self.0.id().to_string()).status();
        let _ = self.0.wait();
    }
}

struct Floor(ComposeHomeResponse);

#[tonic::async_trait]
impl HomeService for Floor {
    async fn compose_home(
        &self,
        _: Request<ComposeHomeRequest>,
    ) -> Result<Response<ComposeHomeResponse>, Status> {
        Ok(Response::new(self.0.clone()))
    }

    async fn browse_collection(
        &self,
        _: Request<v1::BrowseCollectionRequest>,
    ) -> Result<Response<v1::BrowseCollectionResponse>, Status> {
        Err(Status::unimplemented("the floor has only pages"))
    }
}

/// Takes its page from standard input.
async fn serve_floor() -> Result<()> {
    let mut encoded = Vec::new();
    std::io::stdin().read_to_end(&mut encoded)?;
    let floor = Floor(ComposeHomeResponse::decode(encoded.as_slice())?);
    let incoming = TcpIncoming::bind(([127, 0, 0, 1], 0).into())?.with_nodelay(Some(true));
    println!("http://{}", incoming.local_addr()?);
    Ok(Server::builder().add_service(HomeServiceServer::new(floor)).serve_with_incoming(incoming).await?)
}
