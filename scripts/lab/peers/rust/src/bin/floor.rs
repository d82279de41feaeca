//! Times, in hot loops, the steps that no client can avoid. `lab floor` weighs them.
//!
//! Usage: `floor HTTP_ADDRESS DNS_ADDRESS`. Prints `STEP MICROSECONDS` of this thread's CPU time.

use std::env;
use std::error::Error;
use std::hint::black_box;
use std::io::{Read, Write};
use std::net::{SocketAddr, TcpStream, UdpSocket};
use std::time::Duration;

use aws_lc_rs::agreement::{self, EphemeralPrivateKey, X25519};
use aws_lc_rs::rand::SystemRandom;
use aws_lc_rs::rsa::KeySize;
use aws_lc_rs::signature::{
    self, EcdsaKeyPair, EcdsaSigningAlgorithm, KeyPair, RsaKeyPair, UnparsedPublicKey,
    VerificationAlgorithm,
};
use rustix::time::{ClockId, clock_gettime};

type Outcome = Result<(), Box<dyn Error>>;

const ROUNDS: u32 = 7;
const REPEATS: u32 = 500;
/// About the size of the signed part of a leaf certificate.
const MESSAGE: [u8; 1000] = [7; 1000];
/// An A query for `ns.test.`, which every lab has.
const QUERY: &[u8] = b"\0\x01\x01\0\0\x01\0\0\0\0\0\0\x02ns\x04test\0\0\x01\0\x01";

fn cpu_microseconds() -> f64 {
    let now = clock_gettime(ClockId::ThreadCPUTime);
    now.tv_sec as f64 * 1e6 + now.tv_nsec as f64 / 1e3
}

/// Prints the best round's mean.
fn time(name: &str, mut step: impl FnMut() -> Outcome) -> Outcome {
    let mut best = f64::INFINITY;
    for _ in 0..ROUNDS {
        let start = cpu_microseconds();
        (0..REPEATS).try_for_each(|_| step())?;
        best = best.min((cpu_microseconds() - start) / f64::from(REPEATS));
    }
    println!("{name} {best:.1}");
    Ok(())
}

fn x25519() -> Outcome {
    let rng = SystemRandom::new();
    let theirs = EphemeralPrivateKey::generate(&X25519, &rng)?.compute_public_key()?;
    time("x25519", || {
        let ours = EphemeralPrivateKey::generate(&X25519, &rng)?;
        black_box(ours.compute_public_key()?);
        let theirs = agreement::UnparsedPublicKey::new(&X25519, &theirs);
        Ok(agreement::agree_ephemeral(ours, theirs, "no agreement", |_| Ok(()))?)
    })
}

fn verify(
    name: &str,
    algorithm: &'static dyn VerificationAlgorithm,
    key: &[u8],
    signature: &[u8],
) -> Outcome {
    time(name, || Ok(UnparsedPublicKey::new(algorithm, key).verify(&MESSAGE, signature)?))
}

fn ecdsa(
    name: &str,
    signing: &'static EcdsaSigningAlgorithm,
    verifying: &'static dyn VerificationAlgorithm,
) -> Outcome {
    let key = EcdsaKeyPair::generate(signing)?;
    let signed = key.sign(&SystemRandom::new(), &MESSAGE)?;
    verify(name, verifying, key.public_key().as_ref(), signed.as_ref())
}

fn rsa(name: &str, size: KeySize) -> Outcome {
    let key = RsaKeyPair::generate(size)?;
    let mut signed = vec![0; key.public_modulus_len()];
    key.sign(&signature::RSA_PKCS1_SHA256, &SystemRandom::new(), &MESSAGE, &mut signed)?;
    verify(name, &signature::RSA_PKCS1_2048_8192_SHA256, key.public_key().as_ref(), &signed)
}

fn tcp(server: SocketAddr) -> Outcome {
    let mut answer = [0; 4096];
    time("tcp", || {
        let mut stream = TcpStream::connect(server)?;
        stream.write_all(b"GET / HTTP/1.0\r\n\r\n")?;
        match stream.read(&mut answer)? {
            0 => Err("the server hung up".into()),
            _ => Ok(()),
        }
    })
}

fn dns(server: SocketAddr) -> Outcome {
    let socket = UdpSocket::bind("0.0.0.0:0")?;
    socket.connect(server)?;
    socket.set_read_timeout(Some(Duration::from_secs(5)))?;
    let mut answer = [0; 512];
    time("dns", || {
        socket.send(QUERY)?;
        socket.recv(&mut answer)?;
        Ok(())
    })
}

fn main() -> Outcome {
    let arguments: Vec<String> = env::args().skip(1).collect();
    let [http, names] = arguments.as_slice() else {
        return Err("usage: floor HTTP_ADDRESS DNS_ADDRESS".into());
    };
    x25519()?;
    ecdsa("p256", &signature::ECDSA_P256_SHA256_ASN1_SIGNING, &signature::ECDSA_P256_SHA256_ASN1)?;
    ecdsa("p384", &signature::ECDSA_P384_SHA384_ASN1_SIGNING, &signature::ECDSA_P384_SHA384_ASN1)?;
    rsa("rsa2048", KeySize::Rsa2048)?;
    rsa("rsa3072", KeySize::Rsa3072)?;
    tcp(http.parse()?)?;
    dns(names.parse()?)
}
