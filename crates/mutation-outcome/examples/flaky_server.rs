//! Pays into an account on an unreliable server, and never pays twice.
//!
//! The protocol is one line each way: `PAY id` or `HAS id`, answered by `id code text`.

use std::collections::BTreeSet;
use std::io::{self, BufRead, BufReader, ErrorKind, Read, Write};
use std::net::{SocketAddr, TcpListener, TcpStream};
use std::thread;
use std::time::Duration;

use mutation_outcome::{
    Evidence, Interruption, Message, MutationError, NotSent, Outcome, Status, classify,
};

const API_KEY: &str = "key-5f2a";
const BUSY: i32 = 1;
const CONFLICT: i32 = 2;
const PAYMENTS: u32 = 9;

/// Misbehaves in another way for each payment, the first time that it sees it.
fn serve(listener: &TcpListener) -> io::Result<()> {
    let (mut seen, mut ledger) = (BTreeSet::new(), Vec::new());
    for stream in listener.incoming() {
        let mut stream = stream?;
        let mut line = String::new();
        BufReader::new(&stream).read_line(&mut line)?;
        let (verb, id) = line.trim().split_once(' ').ok_or(ErrorKind::InvalidData)?;
        let id: u32 = id.parse().map_err(io::Error::other)?;
        if verb == "HAS" {
            let times = ledger.iter().filter(|&&paid| paid == id).count();
            write!(stream, "{times}")?;
            continue;
        }
        let fault = if seen.insert(id) { id } else { 0 };
        let (commits, reply) = match fault {
            1 => (false, format!("{id} {BUSY} too many calls by {API_KEY}\n")),
            2 => (false, format!("{id} {CONFLICT} lost a race\n")),
            3 | 4 => (true, String::new()),
            5 => (false, format!("{id} 0")),
            6 => (false, format!("{} 0 paid\n", id + 100)),
            7 => (true, format!("{id} 13 \x1b[1mrolled back, please retry\n")),
            _ => (true, format!("{id} 0 paid\n")),
        };
        ledger.extend(commits.then_some(id));
        stream.write_all(reply.as_bytes())?;
        if fault == 4 {
            // Says nothing until the client gives up.
            stream.read_to_end(&mut Vec::new())?;
        }
    }
    Ok(())
}

/// Reports what was observed, and decides nothing.
fn send(server: SocketAddr, id: u32) -> (Evidence<u32, ()>, String) {
    let mut stream = match TcpStream::connect(server) {
        Ok(stream) => stream,
        Err(error) => return (Evidence::NotSent(NotSent::NoConnection), error.to_string()),
    };
    let mut reply = String::new();
    let exchange = stream
        .set_read_timeout(Some(Duration::from_secs(2)))
        .and_then(|()| writeln!(stream, "PAY {id}"))
        .and_then(|()| stream.read_to_string(&mut reply));
    let evidence = match exchange.map_err(|error| error.kind()) {
        Err(ErrorKind::TimedOut | ErrorKind::WouldBlock) => {
            Evidence::Interrupted(Interruption::Timeout)
        }
        Err(_) | Ok(0) => Evidence::Interrupted(Interruption::Disconnected),
        Ok(_) => parse(&reply).unwrap_or(Evidence::Partial { code: 0 }),
    };
    (evidence, reply)
}

fn parse(reply: &str) -> Option<Evidence<u32, ()>> {
    let mut words = reply.strip_suffix('\n')?.split(' ');
    let identity = words.next()?.parse().ok()?;
    let status = match words.next()?.parse().ok()? {
        0 => Status::Committed(()),
        code @ BUSY => Status::Rejected { code },
        code @ CONFLICT => Status::Conflict { code },
        code => Status::Other { code },
    };
    Some(Evidence::Reply { identity, status })
}

fn pay(server: SocketAddr, id: u32) -> Result<(), MutationError<()>> {
    let (evidence, text) = send(server, id);
    let refresh_balance = |_: Option<&()>| match id {
        8 => Err(Message::new("the balance cache is down", &[])),
        _ => Ok(()),
    };
    classify(&id, evidence)
        .with_message(Message::new(text, &[API_KEY]))
        .settle(refresh_balance)
}

/// The authoritative state.
fn times_paid(server: SocketAddr, id: u32) -> io::Result<u32> {
    let mut stream = TcpStream::connect(server)?;
    writeln!(stream, "HAS {id}")?;
    io::read_to_string(stream)?
        .parse()
        .map_err(io::Error::other)
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let listener = TcpListener::bind("127.0.0.1:0")?;
    let server = listener.local_addr()?;
    thread::spawn(move || serve(&listener));

    let mut out = io::stdout();
    for id in 0..PAYMENTS {
        while let Err(error) = pay(server, id) {
            writeln!(out, "payment {id}: {error}")?;
            let paid = match error.outcome() {
                Outcome::ConfirmedFailure => false,
                Outcome::Indeterminate => times_paid(server, id)? > 0,
                Outcome::Success | Outcome::CommittedRefreshIncomplete => true,
            };
            if paid {
                break;
            }
        }
        assert_eq!(times_paid(server, id)?, 1);
        writeln!(out, "payment {id}: made exactly once")?;
    }
    Ok(())
}

#[test]
fn every_payment_is_made_exactly_once() {
    main().unwrap();
}
