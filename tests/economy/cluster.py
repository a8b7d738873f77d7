"""LiteSVM, with the real token programs, behind Solana's JSON-RPC on loopback.

Options and answers also go through solders' types, so they have the shapes of a real node's.
"""

import json
import struct
import threading
from base64 import b64decode, b64encode
from collections import Counter, defaultdict
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace

from solders.account import Account
from solders.hash import Hash
from solders.instruction import AccountMeta, Instruction
from solders.keypair import Keypair
from solders.litesvm import LiteSVM
from solders.pubkey import Pubkey
from solders.rpc import config, responses
from solders.system_program import create_account
from solders.transaction import Transaction
from solders.transaction_metadata import FailedTransactionMetadata

from forbocai_py.economy import core, envelope
from forbocai_py.economy.token import TOKEN, TOKEN_2022, Token

SECRET = "s3cr3t-api-key-0001"
LIFETIME = 150
# The node takes the request, and its answer never arrives.
LOST = "lost"
# The node says that it took a transaction, and drops it.
DROPPED = "dropped"
_OPTIONS = {
    "getEpochInfo": config.RpcContextConfig,
    "getLatestBlockhash": config.RpcContextConfig,
    "getMultipleAccounts": config.RpcAccountInfoConfig,
    "getSignatureStatuses": config.RpcSignatureStatusConfig,
    "getSignaturesForAddress": config.RpcSignaturesForAddressConfig,
    "getTransaction": config.RpcTransactionConfig,
    "sendTransaction": config.RpcSendTransactionConfig,
    "simulateTransaction": config.RpcSimulateTransactionConfig,
}


class Refused(Exception):
    pass


class Cluster:
    """`faults[method]` lists what its next calls meet: a status, an error, or a function to run."""

    def __init__(self, program=None):
        self.svm = LiteSVM()
        if program:
            self.svm.add_program_from_file(core.PROGRAM, program)
        self.genesis = str(Hash.new_unique())
        self.slot = 1000
        self.blocks = {}
        self.lock = threading.RLock()
        self.reset()
        self.bank = Keypair()
        self.svm.airdrop(self.bank.pubkey(), 10**13)
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._server.cluster = self
        self.url = f"http://127.0.0.1:{self._server.server_port}/?api-key={SECRET}"
        threading.Thread(target=self._server.serve_forever, args=(0.02,), daemon=True).start()

    def reset(self):
        self.faults, self.calls = defaultdict(list), Counter()
        self.most_accounts, self.page, self.level, self.lag = 100, 1000, "finalized", 0
        self.first_slot = 0

    def close(self):
        self._server.shutdown()
        self._server.server_close()

    def expire(self):
        with self.lock:
            self.slot += LIFETIME + 1
            self.svm.expire_blockhash()

    def run(self, steps, *signers, fails=False):
        """Put a transaction in a block, and return its signature."""
        with self.lock:
            signed = Transaction.new_signed_with_payer(
                steps, signers[0].pubkey(), signers, self.svm.latest_blockhash()
            )
            error = self.land(signed)
            assert (error is not None) == fails, error
            return str(signed.signatures[0])

    def land(self, transaction):
        """Run a transaction with no trial first, and return its error."""
        with self.lock:
            before = self._holdings(transaction)
            failure = _failure(self.svm.send_transaction(transaction))
            error = failure and failure["err"]
            if error is None or "InstructionError" in error:
                self.slot += 1
                self.blocks[str(transaction.signatures[0])] = SimpleNamespace(
                    transaction=transaction,
                    slot=self.slot,
                    error=error,
                    holdings=(before, self._holdings(transaction)),
                )
            return error

    def new_token(self, program=TOKEN, decimals=6, extension=None):
        """`extension` is the data of the instruction that adds it, and its size."""
        mint, bank = Keypair(), self.bank.pubkey()
        size = 170 + extension[1] if extension else 82
        rent = self.svm.minimum_balance_for_rent_exemption(size)
        place = {"from_pubkey": bank, "to_pubkey": mint.pubkey(), "owner": program}
        calls = [extension[0]] if extension else []
        calls.append(bytes([20, decimals]) + bytes(bank) + b"\1" + bytes(bank))
        steps = [Instruction(program, c, [AccountMeta(mint.pubkey(), False, True)]) for c in calls]
        self.run(
            [create_account(place | {"lamports": rent, "space": size}), *steps], self.bank, mint
        )
        return Token(mint.pubkey(), program, decimals)

    def give(self, token, owner, units):
        accounts = [AccountMeta(it, False, True) for it in (token.mint, token.holding(owner))]
        accounts.append(AccountMeta(self.bank.pubkey(), True, False))
        minting = Instruction(token.program, struct.pack("<BQ", 7, units), accounts)
        self.run([token.open(self.bank.pubkey(), owner), minting], self.bank)

    def freeze(self, token, owner):
        accounts = [AccountMeta(it, False, True) for it in (token.holding(owner), token.mint)]
        accounts.append(AccountMeta(self.bank.pubkey(), True, False))
        self.run([Instruction(token.program, bytes([10]), accounts)], self.bank)

    def held(self, token, owner):
        account = self.account(token.holding(owner))
        return int.from_bytes(account.data[64:72], "little") if account else 0

    def account(self, address):
        with self.lock:
            return self.svm.get_account(Pubkey.from_string(str(address)))

    def put(self, address, data, program=core.PROGRAM):
        with self.lock:
            self.svm.set_account(address, Account(10**7, data, program))

    def answer(self, method, params):
        with self.lock:
            return getattr(self, f"_{method}")(*params)

    def _holdings(self, transaction):
        rows = []
        for index, address in enumerate(transaction.message.account_keys):
            account = self.svm.get_account(address)
            data = account.data if account and account.owner in (TOKEN, TOKEN_2022) else b""
            if len(data) == 165 or data[165:166] == b"\2":
                amount = str(int.from_bytes(data[64:72], "little"))
                shown = {"amount": amount, "decimals": 0, "uiAmount": None, "uiAmountString": ""}
                named = {"mint": str(Pubkey(data[:32])), "owner": str(Pubkey(data[32:64]))}
                rows.append(named | {"accountIndex": index, "uiTokenAmount": shown})
        return rows

    def _at(self, value, lag=0):
        return {"context": {"slot": self.slot - lag}, "value": value}

    def _getGenesisHash(self):
        return self.genesis

    def _getFirstAvailableBlock(self):
        return self.first_slot

    def _getLatestBlockhash(self, _options):
        blockhash = str(self.svm.latest_blockhash())
        return self._at({"blockhash": blockhash, "lastValidBlockHeight": self.slot + LIFETIME})

    def _getEpochInfo(self, _options):
        epoch = {"epoch": 0, "slotIndex": self.slot, "slotsInEpoch": 432_000}
        return epoch | {"absoluteSlot": self.slot, "blockHeight": self.slot}

    def _getMultipleAccounts(self, addresses, _options):
        if len(addresses) > self.most_accounts:
            raise Refused({"code": -32602, "message": "Too many inputs provided"})
        return self._at([_shown(self.account(address)) for address in addresses])

    def _simulateTransaction(self, encoded, options):
        self.svm.with_sigverify(options["sigVerify"])
        result = self.svm.simulate_transaction(Transaction.from_bytes(b64decode(encoded)))
        self.svm.with_sigverify(True)
        if failure := _failure(result):
            return self._at(failure)
        self.units = result.meta().compute_units_consumed()
        after = {str(address): account for address, account in result.post_accounts()}
        accounts = [_shown(after[address]) for address in options["accounts"]["addresses"]]
        return self._at({"err": None, "logs": result.meta().logs(), "accounts": accounts})

    def _sendTransaction(self, encoded, _options):
        transaction = Transaction.from_bytes(b64decode(encoded))
        if failure := _failure(self.svm.simulate_transaction(transaction)):
            raise Refused({"code": -32002, "message": "Simulation failed", "data": failure})
        self.land(transaction)
        return str(transaction.signatures[0])

    def _getSignatureStatuses(self, signatures, _options):
        """A node that lags, or has dropped its history, knows none of them."""
        blocks = [
            None if self.lag or self.first_slot else self.blocks.get(signature)
            for signature in signatures
        ]
        return self._at([block and self._standing(block) for block in blocks], self.lag)

    def _getTransaction(self, signature, options):
        block = self.blocks.get(signature)
        if not block or self.level not in ("finalized", options["commitment"]):
            return None
        meta = {"fee": 0, "preBalances": [], "postBalances": []} | self._standing(block)
        meta["preTokenBalances"], meta["postTokenBalances"] = block.holdings
        encoded = [b64encode(bytes(block.transaction)).decode(), "base64"]
        return {"slot": block.slot, "transaction": encoded, "meta": meta, "blockTime": None}

    def _getSignaturesForAddress(self, address, options):
        rows = [
            {"signature": signature, "memo": _memo(block.transaction)} | self._standing(block)
            for signature, block in reversed(self.blocks.items())
            if address in map(str, block.transaction.message.account_keys)
        ]
        names = [None, *(row["signature"] for row in rows)]
        return rows[names.index(options.get("before")) :][: self.page]

    def _standing(self, block):
        status = {"Ok": None} if block.error is None else {"Err": block.error}
        level = {"confirmationStatus": self.level}
        return level | {"slot": block.slot, "err": block.error, "status": status}


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        cluster = self.server.cluster
        body = self.rfile.read(int(self.headers["Content-Length"])).decode()
        request = json.loads(body)
        method = request["method"]
        kind = method[0].upper() + method[1:]
        for options in request["params"][-1:]:
            understood = json.loads(_OPTIONS[method].from_json(json.dumps(options)).to_json())
            assert understood | options == understood
        cluster.calls[method] += 1
        fault = cluster.faults[method].pop(0) if cluster.faults[method] else None
        if callable(fault):
            fault = fault()
        if isinstance(fault, int):
            return self._reply(fault, b"<h1>No</h1>")
        if isinstance(fault, bytes):
            return self._reply(200, fault)
        answer = {"jsonrpc": "2.0", "id": request["id"]}
        try:
            if isinstance(fault, dict):
                raise Refused(fault)
            dropped = fault == DROPPED
            answer["result"] = "1" * 64 if dropped else cluster.answer(method, request["params"])
            getattr(responses, f"{kind}Resp").from_json(json.dumps(answer))
        except Refused as refusal:
            answer["error"] = refusal.args[0]
        return None if fault == LOST else self._reply(200, json.dumps(answer).encode())

    def _reply(self, status, content):
        self.send_response(status)
        self.send_header("Content-Length", str(len(content)))
        self.end_headers()
        self.wfile.write(content)

    def log_message(self, *_arguments):
        pass


def _failure(result):
    if not isinstance(result, FailedTransactionMetadata):
        return None
    return {"err": json.loads(result.to_json())["err"], "logs": result.meta().logs()}


def _shown(account):
    return account and {
        "owner": str(account.owner),
        "lamports": account.lamports,
        "data": [b64encode(account.data).decode(), "base64"],
        "executable": account.executable,
        "rentEpoch": 0,
    }


def _memo(transaction):
    return "; ".join(f"[{len(text)}] {text}" for text in envelope.memos(transaction)) or None
