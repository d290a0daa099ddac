"""Prints a visitor's home page and profile."""

import argparse
import os

import grpc

from vitrine.v1.home_pb2 import ComposeHomeRequest
from vitrine.v1.home_pb2_grpc import HomeServiceStub
from vitrine.v1.profile_pb2 import GetProfileRequest
from vitrine.v1.profile_pb2_grpc import ProfileServiceStub

KEY = os.environ.get("VITRINE_KEY")
METADATA = (("authorization", f"Bearer {KEY}"),) if KEY else ()
TIMEOUT_SECONDS = 10


def print_page(home: HomeServiceStub, visitor: str) -> None:
    request = ComposeHomeRequest(visitor_id=visitor, carousels=4, slots=5)
    page = home.ComposeHome(request, timeout=TIMEOUT_SECONDS, metadata=METADATA)
    for row in page.carousels:
        print("row:", row.title)
        for card in row.cards:
            print("  card:", card.title)


def print_profile(profiles: ProfileServiceStub, visitor: str) -> None:
    request = GetProfileRequest(visitor_id=visitor)
    try:
        answer = profiles.GetProfile(request, timeout=TIMEOUT_SECONDS, metadata=METADATA)
    except grpc.RpcError as error:
        if error.code() != grpc.StatusCode.NOT_FOUND:
            raise
        print("no profile yet")
        return
    for scored in answer.profile.interests:
        print("interest:", scored.interest.label)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("address")
    parser.add_argument("visitor_id")
    arguments = parser.parse_args()
    with grpc.insecure_channel(arguments.address) as channel:
        print_page(HomeServiceStub(channel), arguments.visitor_id)
        print_profile(ProfileServiceStub(channel), arguments.visitor_id)


if __name__ == "__main__":
    main()
