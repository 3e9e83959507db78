"""AWS Signature Version 4, by which Amazon OpenSearch Service knows an IAM user or role."""

import re
from urllib.parse import parse_qsl

from rubricator.errors import EngineError, InputError, UnavailableError

_SERVICE = "es"


class Signer:
    """It finds credentials where every AWS tool does, and renews those that expire."""

    def __init__(self, region: str) -> None:
        if not re.fullmatch(r"[a-z]+(-[a-z]+)+-\d+", region):
            raise InputError("The AWS region is not valid: give it in the form eu-west-1.")
        try:
            from botocore.session import Session
        except ImportError:
            raise InputError('Signing requests for AWS needs an extra: pip install "rubricator[aws]"') from None
        try:
            self._credentials = Session().get_credentials()
        except Exception as error:  # Its providers' errors share no base class.
            raise EngineError(f"The AWS credentials cannot be read: {error}") from None
        if self._credentials is None:
            raise EngineError("No AWS credentials were found: set AWS_PROFILE or the keys' variables, or use a role.")
        self._region = region

    def headers(self, method: str, url: str, body: bytes | None) -> dict[str, str]:
        """Those that sign one request."""
        from botocore.auth import SigV4Auth
        from botocore.awsrequest import AWSRequest

        try:
            credentials = self._credentials.get_frozen_credentials()
        except Exception as error:
            raise UnavailableError(f"The AWS credentials cannot be renewed: {error}") from None
        # Given apart, the parameters are escaped as the signature needs. The client leaves "," and "*" as they are.
        address, _, query = url.partition("?")
        request = AWSRequest(method, address, data=body or b"", params=parse_qsl(query, keep_blank_values=True))
        SigV4Auth(credentials, _SERVICE, self._region).add_auth(request)
        return dict(request.headers.items())
