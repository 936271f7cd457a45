"""The stages of a run. Each takes up whatever an earlier call has finished or begun."""

import sys
from collections.abc import Sequence
from pathlib import Path

import torch

from ..errors import InputError, SettingError
from ..models.parser import Parser
from ..networks.device import resolve_device
from ..networks.encoders.convolution import ConvolutionEncoder
from ..networks.prpn import Prpn
from ..structures.trees import Extent
from .faculty import Post, list_posts, write_trees
from .lines import Line
from .parallel import teach_all
from .records import fingerprint
from .settings import Settings, resolve
from .silver import Election
from .student import Multitask, train_parser
from .teachers.prpn import PrpnTeacher
from .text import Text


class Run:
    def __init__(self, settings: Settings) -> None:
        self.settings, self.text = settings, Text(settings.run.folder)
        self.posts = list_posts(settings, self.text)

    def train_teachers(self) -> None:
        self._check_student()
        waiting = [post for post in self.posts if not post.trees.exists()]
        print(f"{len(waiting)} of {len(self.posts)} teachers to train", file=sys.stderr)
        if waiting:
            teach_all(waiting, self.settings.run)

    def election(self, **students: Path) -> Election:
        if waiting := [post.name for post in self.posts if not post.trees.exists()]:
            raise InputError(
                f"{', '.join(waiting)}: not trained on this text with these settings. "
                "Run train-teachers first."
            )
        voters = {post.name: post.trees for post in self.posts} | students
        return Election(self.text, voters, self.settings.vote)

    def student(self, seed: int = 0) -> "Student":
        """After each round but the last, the student parses the text and joins the voters."""
        voters: dict[str, Path] = {}
        for number in range(1, self.settings.student.rounds + 1):
            silver = self.election(**voters).silver()
            recipe = self.settings.student.model_dump(exclude={"rounds"})
            key = fingerprint(silver.key, recipe, seed)
            student = Student(self, self.settings.run.folder / "students" / key, seed)
            train_parser(
                student.parser,
                silver,
                self.settings.student.training,
                seed,
                student.folder / "student.safetensors",
                f"student, round {number}",
                student.multitask,
            )
            trees = student.folder / "trees.jsonl"
            if number < self.settings.student.rounds and not trees.exists():
                write_trees(trees, student.parse, self.text)
            voters[f"student-{number}"] = trees
        return student

    def warm_start_post(self, seed: int) -> Post | None:
        """Each seed starts from another copy, as far as there are copies."""
        group = self.settings.student.warm_start
        if group is None:
            return None
        posts = [post for post in self.posts if post.group == group]
        if not posts or not isinstance(posts[0].teacher, PrpnTeacher):
            raise SettingError(f'student.warm_start is "{group}", not a group of PRPN teachers.')
        if self.text.profile.branching == "left":
            raise SettingError(
                "The text is left-branching, so its PRPN teachers read it backwards and a "
                "student cannot start from one. Set student.warm_start to null."
            )
        return posts[seed % len(posts)]

    def _check_student(self) -> None:
        """A slip in the student's settings should not come to light after hours of training."""
        Student.untrained(self)
        self.warm_start_post(0)


class Student:
    """A parser, and the language model that shares its parsing network if the config has one."""

    def __init__(self, run: Run, folder: Path, seed: int) -> None:
        torch.manual_seed(seed)
        self.folder = folder
        self.parser, network = self.untrained(run)
        if post := run.warm_start_post(seed):
            _start_from(post, run.settings.run.device, network)
        share = run.settings.student.supervised_share
        self.multitask = Multitask(network, run.text, share) if network else None
        device = resolve_device(run.settings.run.device)
        for module in filter(None, (self.parser, network)):
            module.to(device)

    @staticmethod
    def untrained(run: Run) -> tuple[Parser, Prpn | None]:
        settings = run.settings.student
        encoder = resolve(settings.encoder, "student.encoder")(line.tokens for line in run.text)
        parser = Parser(
            encoder,
            decoder=settings.decoder,
            alpha=settings.alpha,
            distance_weight=settings.distance_weight,
            span_weight=settings.span_weight,
        )
        if settings.language_model is None and settings.warm_start is None:
            return parser, None
        if settings.language_model is None or not isinstance(encoder, ConvolutionEncoder):
            raise SettingError(
                "student.warm_start needs a student.language_model, and that needs the "
                "ConvolutionEncoder, which cannot see the word to be predicted."
            )
        return parser, Prpn(encoder, parser.head.distances, settings.language_model)

    def parse(self, lines: Sequence[Line]) -> list[list[Extent]]:
        trees = self.parser.parse([line.tokens for line in lines])
        return [line.over_words(tree.chains()) for line, tree in zip(lines, trees, strict=True)]


def _start_from(post: Post, device: str, network: Prpn | None) -> None:
    teacher = post.teacher
    assert isinstance(teacher, PrpnTeacher) and network is not None
    try:
        network.load_state_dict(teacher.train_network(post.enter(device))[1].state_dict())
    except RuntimeError as error:
        raise SettingError(
            f"To start from {post.name}, the student needs its vocabulary size, widths and "
            f"layers: {error}"
        ) from None
