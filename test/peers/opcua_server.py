"""An asyncua server on loopback. Takes its settings as JSON, prints its port, and ends with stdin."""

import asyncio
import json
import logging
import sys

from asyncua import Server, ua
from asyncua.crypto.permission_rules import User, UserRole
from cryptography import x509
from cryptography.hazmat.primitives.serialization import Encoding

settings = json.loads(sys.argv[1])
logging.disable(logging.CRITICAL)


class Users:
    def __init__(self):
        with open(settings["userCertificate"], "rb") as file:
            self.certificate = x509.load_pem_x509_certificate(file.read()).public_bytes(Encoding.DER)

    def get_user(self, iserver, username=None, password=None, certificate=None):
        known = (username, password) == ("ops", settings["password"]) or certificate == self.certificate
        return User(role=UserRole.User) if known or settings["anonymous"] else None


async def main():
    server = Server(user_manager=Users())
    await server.init()
    server.set_endpoint("opc.tcp://127.0.0.1:0")
    await server.set_application_uri("urn:peer")
    await server.load_certificate(settings["certificateFile"])
    await server.load_private_key(settings["privateKeyFile"], format="pem")
    server.set_security_policy([ua.SecurityPolicyType[name] for name in settings["policies"]])

    index = await server.register_namespace("urn:plant")
    boiler = await server.nodes.objects.add_object(ua.NodeId("Boiler", index), f"{index}:Boiler")

    async def add(name, value, kind):
        return await boiler.add_variable(ua.NodeId(name, index), f"{index}:{name}", value, kind)

    o2 = await add("o2", 3.7, ua.VariantType.Float)
    unit = ua.EUInformation(DisplayName=ua.LocalizedText("%"))
    await o2.add_property(ua.NodeId("o2.unit", index), "0:EngineeringUnits", unit)
    await add("total", 2**63 + 1, ua.VariantType.UInt64)
    await add("debt", -5, ua.VariantType.Int64)
    await add("running", True, ua.VariantType.Boolean)
    await add("grade", "炉温", ua.VariantType.String)
    await add("zones", [1.5, 2.5], ua.VariantType.Double)
    failed = await add("failed", 0.0, ua.VariantType.Double)
    await failed.write_value(ua.DataValue(None, ua.StatusCode(ua.StatusCodes.BadSensorFailure)))
    flow = await add("flow", 0.0, ua.VariantType.Double)

    async with server:
        print(server.bserver.port, flush=True)
        while line := await asyncio.to_thread(sys.stdin.readline):
            await flow.write_value(float(line))


asyncio.run(main())
